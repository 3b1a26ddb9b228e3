package restate.expression;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.sql.fun.SqlCase;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;

/** Turns Calcite's tree into terms. Every operator becomes a {@link Call} of a function. */
final class TermCompiler {
  private static final int DEEPEST = 300;

  /** The parser repeats the x of CASE x WHEN, so a short text can be a huge tree. */
  private static final int MOST_NODES = 50_000;

  /** Calcite, Hive and Spark do not agree on how tightly these bind. */
  private static final Set<String> UNRANKED = Set.of("||", "&", "|", "^");

  private final List<Column> inputs;
  private final List<String> names;
  private final SortedSet<Integer> uses = new TreeSet<>();
  private int depth;
  private int nodes;

  TermCompiler(List<Column> inputs) {
    this.inputs = inputs;
    this.names = inputs.stream().map(Column::name).toList();
  }

  Term<?> compile(String sql) {
    return term(HiveSyntax.parse(sql, Set.copyOf(names)));
  }

  List<Integer> uses() {
    return List.copyOf(uses);
  }

  private Term<?> term(SqlNode node) {
    if (++depth > DEEPEST || ++nodes > MOST_NODES) {
      throw Term.tooLarge();
    }
    Term<?> term;
    if (node instanceof SqlIdentifier path) {
      term = column(path.names);
    } else if (node instanceof SqlLiteral literal) {
      term = literal(literal);
    } else if (node instanceof SqlIntervalQualifier unit) {
      term = unit(unit);
    } else if (node instanceof SqlCall call) {
      term = call(call);
    } else {
      throw new IllegalArgumentException("it is not a scalar expression");
    }
    depth--;
    return term;
  }

  private Term<?> column(List<String> path) {
    String name = path.get(0);
    int position = names.lastIndexOf(name);
    if (position < 0) {
      Functions.refuseIfNotRepeatable(name);
      throw new IllegalArgumentException(
          name.isEmpty()
              ? "* is not allowed: an expression sees one row, and names its columns"
              : Wording.quoted(name) + " is not a column that it can use: " + Wording.some(names));
    }
    uses.add(position);
    Term<?> term = Term.input(inputs.get(position).type(), position);
    if (term.type().kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE) {
      term = term.map(Types.TIMESTAMP, Times::instant);
    }
    for (String field : path.subList(1, path.size())) {
      term = CollectionFunctions.field(term, field);
    }
    return term;
  }

  private static Term<?> literal(SqlLiteral literal) {
    if (literal instanceof SqlUnknownLiteral typed) {
      return Casts.exactly(text(typed.getValue()), ColumnType.parse(typed.tag));
    }
    if (literal instanceof SqlNumericLiteral number) {
      BigDecimal value = Numbers.decimal(number.getValueAs(BigDecimal.class));
      return number.isExact()
          ? exactNumber(value)
          : Casts.cast(Term.constant(ColumnType.STRING, value.toString()), Types.DOUBLE);
    }
    return switch (literal.getTypeName()) {
      case NULL -> Term.constant(Types.NULL, null);
      case BOOLEAN -> Term.constant(Types.BOOLEAN, literal.getValue());
      case CHAR -> text(literal.getValueAs(String.class));
      case SYMBOL -> text(String.valueOf(literal.getValue()));
      default -> throw misplacedInterval();
    };
  }

  private static Term<?> exactNumber(BigDecimal value) {
    int bits = value.unscaledValue().bitLength();
    if (value.scale() == 0 && bits < Long.SIZE) {
      return Term.constant(bits < Integer.SIZE ? Types.INT : Types.BIGINT, value.longValue());
    }
    if (Math.max(value.precision(), value.scale()) > Types.MOST_DIGITS) {
      throw new IllegalArgumentException("a decimal has at most 38 digits");
    }
    return Term.constant(Types.decimal(value.precision(), value.scale()), value);
  }

  private static Term<String> text(String value) {
    return Term.constant(ColumnType.STRING, value);
  }

  private static Term<String> unit(SqlIntervalQualifier unit) {
    return text(unit.timeFrameName != null ? unit.timeFrameName : unit.timeUnitRange.name());
  }

  private Term<?> call(SqlCall call) {
    List<SqlNode> operands = call.getOperandList();
    String name = nameOf(call);
    return switch (call.getKind()) {
      case CASE -> caseWhen((SqlCase) call);
      case CAST -> Casts.cast(term(call.operand(0)), type(call.operand(1)));
      case SAFE_CAST -> tryCast(term(call.operand(0)), type(call.operand(1)));
      case DOT -> CollectionFunctions.field(term(call.operand(0)), call.operand(1).toString());
      case INTERVAL -> throw misplacedInterval();
      default -> {
        if (call.getFunctionQuantifier() != null) {
          throw new IllegalArgumentException("DISTINCT is not allowed: an expression sees one row");
        }
        yield call.getOperator() instanceof SqlBinaryOperator
            ? binary(
                name,
                isMarked(call) ? ((SqlCall) call.operand(0)).operand(0) : call.operand(0),
                call.operand(1))
            : function(name, operands);
      }
    };
  }

  private Term<?> function(String name, List<SqlNode> operands) {
    List<Term<?>> arguments = new ArrayList<>();
    for (SqlNode operand : operands) {
      if (operand instanceof SqlNodeList list) {
        list.forEach(element -> arguments.add(term(element)));
      } else {
        arguments.add(term(operand));
      }
    }
    return Functions.bind(name, arguments);
  }

  private Term<?> binary(String name, SqlNode left, SqlNode right) {
    checkRank(name, left);
    checkRank(name, right);
    if (isInterval(right) && (name.equals("+") || name.equals("-"))) {
      return shifted(term(left), right, name.equals("-"));
    }
    return isInterval(left) && name.equals("+")
        ? shifted(term(right), left, false)
        : function(name, List.of(left, right));
  }

  private static void checkRank(String name, SqlNode operand) {
    if (isArithmetic(name) && operand instanceof SqlCall inner) {
      String other = nameOf(inner);
      if (inner.getOperator() instanceof SqlBinaryOperator
          && !other.equals(name)
          && (UNRANKED.contains(name) || UNRANKED.contains(other))) {
        throw new IllegalArgumentException(
            "use parentheses to say whether " + name + " or " + other + " comes first");
      }
    }
  }

  private static boolean isArithmetic(String name) {
    return UNRANKED.contains(name) || name.matches("[-+*/%]|div");
  }

  private static String nameOf(SqlCall call) {
    if (isMarked(call)) {
      SqlCall first = call.operand(0);
      return first.operand(1).toString().substring(HiveSyntax.MARK.length());
    }
    return call.getOperator().getName().toLowerCase(Locale.ROOT);
  }

  private static boolean isMarked(SqlCall call) {
    return call.getOperator() instanceof SqlBinaryOperator
        && call.operand(0) instanceof SqlCall first
        && first.getOperator() instanceof SqlBinaryOperator
        && first.operand(1) instanceof SqlIdentifier mark
        && mark.toString().startsWith(HiveSyntax.MARK);
  }

  private static boolean isInterval(SqlNode node) {
    return node instanceof SqlIntervalLiteral || node.getKind() == SqlKind.INTERVAL;
  }

  private Term<?> shifted(Term<?> time, SqlNode interval, boolean back) {
    Term<?> count;
    SqlIntervalQualifier unit;
    if (interval instanceof SqlIntervalLiteral literal) {
      SqlIntervalLiteral.IntervalValue value =
          literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
      Term<Long> amount = Casts.exactly(text(value.getIntervalLiteral()), Types.BIGINT);
      count = amount.map(whole -> whole * value.getSign());
      unit = value.getIntervalQualifier();
    } else {
      count = term(((SqlCall) interval).operand(0));
      unit = ((SqlCall) interval).operand(1);
    }
    Term<?> signed = back ? Functions.bind("-", List.of(count)) : count;
    return Functions.bind("timestampadd", List.of(unit(unit), signed, time));
  }

  private static IllegalArgumentException misplacedInterval() {
    return new IllegalArgumentException(
        "an interval can only be added to a time or taken from it, as in t + INTERVAL 1 DAY");
  }

  private Term<?> caseWhen(SqlCase choice) {
    return Logic.choose(
        choice.getWhenOperands().stream().<Term<?>>map(this::term).toList(),
        choice.getThenOperands().stream().<Term<?>>map(this::term).toList(),
        term(requireNonNull(choice.getElseOperand())));
  }

  private static ColumnType type(SqlDataTypeSpec spec) {
    String name = spec.getTypeName().toString();
    try {
      ColumnType type =
          ColumnType.parse(
              switch (name) {
                case "long" -> "bigint";
                case "short" -> "smallint";
                case "byte" -> "tinyint";
                default -> name;
              });
      return type.kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE ? Types.TIMESTAMP : type;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "it cannot cast to " + Wording.quoted(name) + ": " + e.getMessage(), e);
    }
  }

  /** Only the conversion's own failure becomes null, and not that of its operand. */
  private static Term<?> tryCast(Term<?> operand, ColumnType type) {
    Term<?> conversion = Casts.cast(Term.input(operand.type(), 0), type).orNull();
    return operand.map(type, value -> conversion.evaluate(position -> value));
  }
}
