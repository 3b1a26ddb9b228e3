package restate.expression;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import restate.model.ColumnType;

/**
 * The arguments of one call. A function asks for each in the type that it needs, which converts it,
 * and so also declares how many it takes.
 */
final class Call {
  private final String name;
  private final List<Term<?>> arguments;
  private int taken;

  Call(String name, List<Term<?>> arguments) {
    this.name = name;
    this.arguments = arguments;
  }

  String name() {
    return name;
  }

  int size() {
    return arguments.size();
  }

  boolean has(int at) {
    return at < arguments.size();
  }

  /** Throws if the function has not asked for every argument. */
  void checkAllTaken() {
    if (taken < arguments.size()) {
      throw new IllegalArgumentException("it has too many arguments");
    }
  }

  Term<Object> any(int at) {
    if (!has(at)) {
      throw new IllegalArgumentException("it has too few arguments");
    }
    taken = Math.max(taken, at + 1);
    return arguments.get(at).as();
  }

  /** Returns the arguments from this one on, of which there must be one. */
  List<Term<Object>> rest(int from) {
    return IntStream.range(from, Math.max(size(), from + 1)).mapToObj(this::any).toList();
  }

  /** Returns the arguments from this one on, in the type that holds them all. */
  List<Term<Object>> alike(int from) {
    ColumnType type = Types.common(rest(from));
    return rest(from).stream().map(term -> Casts.widen(term, type)).toList();
  }

  ColumnType type(int at) {
    return any(at).type();
  }

  Term<Boolean> truth(int at) {
    return Casts.exactly(any(at), Types.BOOLEAN);
  }

  Term<String> text(int at) {
    return Casts.exactly(any(at), ColumnType.STRING);
  }

  Term<String> text(int at, String otherwise) {
    return has(at) ? text(at) : Term.constant(ColumnType.STRING, otherwise);
  }

  /** Returns binary as it is, and the UTF-8 of any other value's text. */
  Term<byte[]> bytes(int at) {
    return Casts.exactly(type(at).equals(Types.BINARY) ? any(at) : text(at), Types.BINARY);
  }

  Term<Long> whole(int at) {
    return Casts.exactly(any(at), Types.BIGINT);
  }

  Term<Integer> integer(int at) {
    return Casts.<Long>exactly(any(at), Types.INT).map(Long::intValue);
  }

  Term<Integer> integer(int at, int otherwise) {
    return has(at) ? integer(at) : Term.constant(Types.INT, otherwise);
  }

  Term<Double> real(int at) {
    return Types.isWhole(type(at))
        ? Casts.cast(whole(at), Types.DOUBLE)
        : Casts.cast(number(at), Types.DOUBLE);
  }

  /** Returns a number of any type, or text, with all its digits. */
  Term<BigDecimal> decimal(int at) {
    return number(at).map(Numbers::decimal);
  }

  Term<Instant> time(int at) {
    return Casts.exactly(any(at), Types.TIMESTAMP);
  }

  Term<LocalDate> date(int at) {
    return Casts.cast(any(at), Types.DATE);
  }

  Term<List<Object>> array(int at) {
    return ofKind(at, ColumnType.Kind.ARRAY).as();
  }

  Term<Map<Object, Object>> map(int at) {
    return ofKind(at, ColumnType.Kind.MAP).as();
  }

  private Term<Object> number(int at) {
    ColumnType type = type(at);
    if (!type.isNumber() && !type.isText() && !type.equals(Types.NULL)) {
      throw new IllegalArgumentException(Types.a(type) + " is given where a number is needed");
    }
    return any(at);
  }

  private Term<Object> ofKind(int at, ColumnType.Kind kind) {
    if (type(at).kind() != kind) {
      throw new IllegalArgumentException(Types.a(type(at)) + " is no " + kind);
    }
    return any(at);
  }
}
