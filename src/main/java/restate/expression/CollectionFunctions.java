package restate.expression;

import static restate.expression.Types.BOOLEAN;
import static restate.expression.Types.INT;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ColumnType.Kind;

/** Makes and takes apart arrays, maps and structs. */
final class CollectionFunctions {
  private CollectionFunctions() {}

  static @Nullable Term<?> bind(Call call) {
    return switch (call.name()) {
      case "item" -> item(call, false);
      case "element_at" -> item(call, true);
      case "size" -> {
        Term<Long> size = size(call);
        yield Term.over(
            INT, List.of(size), inputs -> Objects.requireNonNullElse(size.evaluate(inputs), -1L));
      }
      case "cardinality" -> size(call);
      case "array" -> {
        List<Term<Object>> elements = call.has(0) ? call.alike(0) : List.of();
        yield Term.list(Types.arrayOf(Types.common(elements)), elements);
      }
      case "map" -> map(everyOther(call, 0), everyOther(call, 1));
      case "named_struct" -> struct(everyOther(call, 0), everyOther(call, 1));
      case "map_keys" -> listOf(call.map(0), 0);
      case "map_values" -> listOf(call.map(0), 1);
      case "array_contains" -> contains(call.array(0), call.any(1));
      case "sort_array" -> {
        Comparator<Object> order = order(call.array(0));
        yield call.array(0).map(array -> array.stream().sorted(order).toList());
      }
      case "array_distinct" -> distinct(call.array(0));
      case "array_min" -> first(call.array(0), order(call.array(0)));
      case "array_max" -> first(call.array(0), order(call.array(0)).reversed());
      default -> null;
    };
  }

  /** Returns a struct's field. That of an array of structs is an array of their fields. */
  static Term<?> field(Term<?> term, String name) {
    ColumnType type = term.type();
    boolean ofEach = type.kind() == Kind.ARRAY;
    ColumnType struct = ofEach ? type.part(0) : type;
    int at = struct.kind() == Kind.STRUCT ? Types.names(struct).indexOf(name) : -1;
    if (at < 0) {
      throw new IllegalArgumentException(
          Types.a(type)
              + " has no field "
              + Wording.quoted(name)
              + (type.kind() == Kind.MAP ? "; write ['key'] for a map" : ""));
    }
    if (!ofEach) {
      return term.map(struct.part(at), fields -> ((Map<?, ?>) fields).get(name));
    }
    return term.map(
        Types.arrayOf(struct.part(at)),
        array ->
            ((List<?>) array)
                .stream().map(one -> one == null ? null : ((Map<?, ?>) one).get(name)).toList());
  }

  /** Returns an element, or null if there is none. Counting from 1, -1 is the last. */
  private static Term<?> item(Call call, boolean fromOne) {
    ColumnType type = call.type(0);
    if (type.kind() == Kind.MAP) {
      ColumnType key = type.part(0);
      return Term.of(
          type.part(1),
          call.map(0),
          Casts.exactly(call.any(1), Types.isWhole(key) ? Types.BIGINT : key.unsized()),
          Map::get);
    }
    Term<List<Object>> array = call.array(0);
    return Term.of(
        type.part(0),
        array,
        call.whole(1),
        (elements, index) -> {
          if (fromOne && index == 0) {
            throw new ValueFault("element_at() counts from 1, and is given 0");
          }
          long at = !fromOne ? index : index < 0 ? elements.size() + index : index - 1;
          return at < 0 || at >= elements.size() ? null : elements.get((int) at);
        });
  }

  private static Term<Long> size(Call call) {
    return call.type(0).kind() == Kind.MAP
        ? call.map(0).map(INT, map -> (long) map.size())
        : call.array(0).map(INT, array -> (long) array.size());
  }

  private static List<Term<Object>> everyOther(Call call, int first) {
    return IntStream.range(0, Math.max((call.size() + 1) / 2, 1))
        .mapToObj(pair -> call.any(2 * pair + first))
        .toList();
  }

  private static Term<?> map(List<Term<Object>> keys, List<Term<Object>> values) {
    ColumnType type = Types.mapOf(Types.common(keys), Types.common(values));
    return entries(
        type,
        keys.stream().map(key -> Casts.exactly(key, type.part(0))).toList(),
        values.stream().map(value -> Casts.widen(value, type.part(1))).toList());
  }

  private static Term<?> struct(List<Term<Object>> names, List<Term<Object>> values) {
    List<Column> fields = new ArrayList<>();
    for (Term<Object> name : names) {
      fields.add(
          new Column(
              name.constantValue("a field's name").toString(), values.get(fields.size()).type()));
    }
    return entries(
        new ColumnType(Kind.STRUCT, 0, 0, fields),
        fields.stream()
            .map(field -> Term.<Object>constant(ColumnType.STRING, field.name()))
            .toList(),
        values);
  }

  private static Term<?> entries(
      ColumnType type, List<Term<Object>> keyTerms, List<Term<Object>> valueTerms) {
    return Term.of(
        type,
        Term.list(type, keyTerms),
        Term.list(type, valueTerms),
        (keys, values) -> {
          if (keys.contains(null)) {
            throw new ValueFault("a map's key is null");
          }
          Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
          for (int at = 0; at < keys.size(); at++) {
            map.put(keys.get(at), values.get(at));
          }
          return map;
        });
  }

  private static Term<?> listOf(Term<Map<Object, Object>> term, int part) {
    return term.map(
        Types.arrayOf(term.type().part(part)),
        map -> new ArrayList<>(part == 0 ? map.keySet() : map.values()));
  }

  private static Term<Boolean> contains(Term<List<Object>> array, Term<Object> value) {
    ColumnType type = Types.common(array.type().part(0), value.type());
    Term<Collection<Object>> elements = Casts.exactly(array, Types.arrayOf(type));
    Comparator<Object> order = order(elements);
    return Term.of(
        BOOLEAN,
        elements,
        Casts.widen(value, type),
        (all, one) -> all.stream().anyMatch(element -> order.compare(element, one) == 0));
  }

  private static Term<?> distinct(Term<List<Object>> array) {
    Comparator<Object> order = order(array);
    return array.map(
        elements -> {
          Set<Object> seen = new TreeSet<>(order);
          return elements.stream().filter(seen::add).toList();
        });
  }

  private static Term<?> first(Term<List<Object>> array, Comparator<Object> order) {
    return array.map(
        array.type().part(0),
        elements -> elements.stream().filter(Objects::nonNull).min(order).orElse(null));
  }

  private static Comparator<Object> order(Term<?> array) {
    return Comparator.nullsFirst(Logic.order(array.type().part(0)));
  }
}
