package restate.rows.convert;

import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.TypedValue;
import restate.model.ColumnType;
import restate.rows.step.BadValueException;

/** Parses numbers. It never guesses that a mark is a thousands separator. */
public final class NumberParser {
  private static final int LONGEST = 1_000;

  /** Java's own parsers would also take {@code 1d}, {@code 0x1p3} and the digits of any script. */
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:[0-9]++([.,])?[0-9]*+|([.,])[0-9]++)(?:[eE][+-]?[0-9]{1,4})?");

  /** Matches a number such as 1,234, whose mark could be a decimal mark or separate thousands. */
  private static final Pattern DOUBTFUL = Pattern.compile("[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}");

  private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|[+-]?inf(?:inity)?");

  private final @Nullable Character givenMark;
  private final Function<String, Optional<Character>> fileMark;

  public NumberParser(
      @Nullable Character givenMark, Function<String, Optional<Character>> fileMark) {
    this.givenMark = givenMark;
    this.fileMark = fileMark;
  }

  /** Returns the decimal mark, if the text is a number that has one and is unambiguous. */
  public static Optional<Character> markShownBy(String text) {
    Matcher number = NUMBER.matcher(text);
    return number.matches() && !DOUBTFUL.matcher(text).matches() ? mark(number) : Optional.empty();
  }

  static boolean isAmbiguous(String text) {
    return DOUBTFUL.matcher(text).matches();
  }

  Object parse(Object scalar, ColumnType type) throws BadValueException {
    boolean floating =
        type.kind() == ColumnType.Kind.FLOAT || type.kind() == ColumnType.Kind.DOUBLE;
    String text = scalar instanceof TypedValue literal ? literal.text() : ((String) scalar).strip();
    if (!floating && type.kind() != ColumnType.Kind.DECIMAL) {
      Long plain = Longs.tryParse(text);
      return whole(
          plain != null ? plain : exact(new BigDecimal(withPoint(scalar, text, type)), type), type);
    }
    if (!floating) {
      return decimal(new BigDecimal(withPoint(scalar, text, type)), type);
    }
    if (scalar instanceof TypedValue literal && literal.kind() == TypedValue.Kind.FLOAT) {
      return sized(Float.parseFloat(text), type);
    }
    if (NOT_FINITE.matcher(text).matches()) {
      double infinity = text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      return sized(text.equalsIgnoreCase("nan") ? Double.NaN : infinity, type);
    }
    return finite(withPoint(scalar, text, type), type);
  }

  private String withPoint(Object scalar, String text, ColumnType type) throws BadValueException {
    Matcher number = NUMBER.matcher(text);
    if (text.length() > LONGEST || !number.matches()) {
      throw BadValueException.notA(type);
    }
    Optional<Character> own = mark(number);
    if (own.isEmpty() || scalar instanceof TypedValue) {
      return text;
    }
    if (givenMark != null && !givenMark.equals(own.get())) {
      throw new BadValueException(
          "and source.decimal-mark is " + Wording.quoted(givenMark.toString()));
    }
    if (givenMark == null
        && DOUBTFUL.matcher(text).matches()
        && !isSettled(own.get(), text, type)) {
      throw new BadValueException(
          "where "
              + Wording.quoted(own.get().toString())
              + " could separate thousands, which are not read. If it is the decimal mark, set source.decimal-mark");
    }
    return text.replace(',', '.');
  }

  /**
   * Returns true if the number's mark is the file's decimal mark. If the file shows none, a point
   * is accepted, unless that would turn 1.000 into the integer 1.
   */
  private boolean isSettled(char own, String text, ColumnType type) {

    return fileMark
        .apply(text)
        .map(mark -> mark == own)
        .orElse(own == '.' && (type.isFractional() || !text.endsWith("000")));
  }

  private static Optional<Character> mark(Matcher number) {
    String mark = number.group(1) != null ? number.group(1) : number.group(2);
    return mark == null ? Optional.empty() : Optional.of(mark.charAt(0));
  }

  /** Converts a value to an integer exactly. {@code 12.0} and {@code 1.2e1} are accepted. */
  private static long exact(BigDecimal value, ColumnType type) throws BadValueException {
    try {
      return value.longValueExact();
    } catch (ArithmeticException e) {
      throw value.stripTrailingZeros().scale() > 0
          ? BadValueException.notA(type)
          : outOfRange(type);
    }
  }

  /** Returns the greatest value of an integer type. */
  static long greatest(ColumnType type) {
    return switch (type.kind()) {
      case TINYINT -> Byte.MAX_VALUE;
      case SMALLINT -> Short.MAX_VALUE;
      case INT -> Integer.MAX_VALUE;
      default -> Long.MAX_VALUE;
    };
  }

  private static long whole(long value, ColumnType type) throws BadValueException {
    long greatest = greatest(type);
    if (value > greatest || value < -greatest - 1) {
      throw outOfRange(type);
    }
    return value;
  }

  private static Object finite(String text, ColumnType type) throws BadValueException {
    double value =
        type.kind() == ColumnType.Kind.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
    if (Double.isInfinite(value) || (value == 0 && new BigDecimal(text).signum() != 0)) {
      throw outOfRange(type);
    }
    return sized(value, type);
  }

  private static Object sized(double value, ColumnType type) {
    return type.kind() == ColumnType.Kind.FLOAT ? (Object) (float) value : (Object) value;
  }

  private static BigDecimal decimal(BigDecimal number, ColumnType type) throws BadValueException {
    BigDecimal value = number.stripTrailingZeros();
    if (value.scale() > type.scale()) {
      throw new BadValueException(
          "which has more fraction digits than " + BadValueException.a(type));
    }
    if (value.signum() != 0 && value.precision() - value.scale() > type.size() - type.scale()) {
      throw outOfRange(type);
    }
    return value.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  private static BadValueException outOfRange(ColumnType type) {
    return new BadValueException("which is out of range for " + BadValueException.a(type));
  }
}
