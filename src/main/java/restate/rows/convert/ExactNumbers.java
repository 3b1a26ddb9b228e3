package restate.rows.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.format.record.JsonValues;
import restate.format.record.TypedValue;
import restate.model.Column;
import restate.model.ColumnType;
import restate.rows.step.BadValueException;
import restate.rows.step.RawValues;

/**
 * Tells which numbers a numeric type would change. A declared column takes 007 as 7, as its author
 * has chosen. Nobody has chosen the type of an added column, so there it is a reject.
 */
public final class ExactNumbers {
  private static final int LONGEST_EXACT_WHOLE = 15;

  /** A double that a program has printed has at most 17 digits, a sign and a point. */
  private static final int LONGEST_PRINTED = 19;

  private ExactNumbers() {}

  /** Throws if a value, which is known to convert to the type, would lose digits in it. */
  static void check(@Nullable Object raw, ColumnType type) throws BadValueException {
    Object value = type.parts().isEmpty() ? raw : JsonValues.expand(raw);
    if (type.isNumber() && (value instanceof String || value instanceof TypedValue)) {
      checkDigits(RawValues.text(value).strip(), type);
    } else if (value instanceof List<?> elements && type.kind() == ColumnType.Kind.ARRAY) {
      for (Object element : elements) {
        check(element, type.part(0));
      }
    } else if (value instanceof Map<?, ?> entries) {
      for (Map.Entry<?, ?> entry : entries.entrySet()) {
        check(entry.getValue(), typeAt(RawValues.text(entry.getKey()), type));
      }
    }
  }

  /** Returns false for text that {@link #check} is sure to accept. */
  static boolean isDoubtful(byte[] text, int from, int to, ColumnType type) {
    if (hasLeadingZero(text, from, to)) {
      return true;
    }
    if (type.kind() != ColumnType.Kind.DOUBLE || to - from <= LONGEST_EXACT_WHOLE) {
      return false;
    }
    int point = from;
    while (point < to && text[point] != '.' && text[point] != ',') {
      point++;
    }
    return point == to || to - from > LONGEST_PRINTED;
  }

  /** Returns true if the nearest double, printed with as many digits, is the same number. */
  public static boolean fitsDouble(String text) {
    if (text.length() <= 15 && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
      return true;
    }
    double nearest = Double.parseDouble(text);
    if (!Double.isFinite(nearest) || text.matches(".*[eE][-+]?[0-9]{4,}")) {
      return false;
    }
    BigDecimal exact = new BigDecimal(text).stripTrailingZeros();
    return (exact.precision() <= 17
            && new BigDecimal(nearest).round(new MathContext(exact.precision())).compareTo(exact)
                == 0)
        || BigDecimal.valueOf(nearest).compareTo(exact) == 0;
  }

  private static void checkDigits(String digits, ColumnType type) throws BadValueException {
    byte[] text = digits.getBytes(UTF_8);
    if (isDoubtful(text, 0, text.length, type)
        && (hasLeadingZero(text, 0, text.length) || !fitsDouble(digits.replace(',', '.')))) {
      throw new BadValueException("which would lose digits as " + BadValueException.a(type));
    }
  }

  private static boolean hasLeadingZero(byte[] text, int from, int to) {
    int first = from < to && (text[from] == '-' || text[from] == '+') ? from + 1 : from;
    return first + 1 < to && text[first] == '0' && Character.isDigit(text[first + 1]);
  }

  private static ColumnType typeAt(String key, ColumnType type) {
    return type.kind() == ColumnType.Kind.MAP
        ? type.part(1)
        : type.parts().stream()
            .filter(part -> part.name().equalsIgnoreCase(key))
            .map(Column::type)
            .findFirst()
            .orElse(ColumnType.STRING);
  }
}
