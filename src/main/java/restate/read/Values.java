package restate.read;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Pattern;
import restate.schema.ColumnType;

/** Gives text its typed value. Nothing is rounded, cut or turned into null to make it fit. */
final class Values {
  private static final Pattern WHOLE = Pattern.compile("[+-]?[0-9]+");
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(?:[0-9]++\\.?[0-9]*+|\\.[0-9]++)(?:[eE][+-]?[0-9]{1,4})?");
  private static final Pattern NOT_FINITE = Pattern.compile("NaN|[+-]?Infinity");
  private static final int LONGEST_NUMBER = 1_000;

  private Values() {}

  static Object parse(String text, ColumnType type, ZoneId zone) throws BadValue {
    String bare = text.strip();
    return switch (type.kind()) {
      case STRING -> text;
      case VARCHAR -> fitting(text, type);
      case CHAR -> fitting(CharMatcher.is(' ').trimTrailingFrom(text), type);
      case BOOLEAN -> truth(bare, type);
      case TINYINT -> whole(bare, type, Byte.MAX_VALUE);
      case SMALLINT -> whole(bare, type, Short.MAX_VALUE);
      case INT -> whole(bare, type, Integer.MAX_VALUE);
      case BIGINT -> whole(bare, type, Long.MAX_VALUE);
      case FLOAT, DOUBLE -> floating(bare, type);
      case DECIMAL -> decimal(bare, type);
      case BINARY -> bytes(bare);
      case DATE -> Times.date(bare);
      case TIMESTAMP -> storable(Times.instant(bare, zone));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Times.hiveSpelling(Times.instant(bare, zone)) + " UTC";
    };
  }

  /** ORC cannot tell the last second of 1969 from the first of 1970 once there is a fraction. */
  static Instant storable(Instant time) throws BadValue {
    if (time.getEpochSecond() == -1 && time.getNano() >= 1_000_000) {
      throw new BadValue("which ORC would store as one second later");
    }
    return time;
  }

  private static String fitting(String text, ColumnType type) throws BadValue {
    if (text.codePointCount(0, text.length()) > type.size()) {
      throw new BadValue("which is too long for " + a(type));
    }
    return text;
  }

  private static boolean truth(String text, ColumnType type) throws BadValue {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "1" -> true;
      case "false", "0" -> false;
      default -> throw notA(type);
    };
  }

  private static long whole(String text, ColumnType type, long greatest) throws BadValue {
    if (!WHOLE.matcher(text).matches()) {
      throw notA(type);
    }
    Long value = Longs.tryParse(text.startsWith("+") ? text.substring(1) : text);
    if (value == null || value > greatest || value < -greatest - 1) {
      throw outOfRange(type);
    }
    return value;
  }

  private static double floating(String text, ColumnType type) throws BadValue {
    if (NOT_FINITE.matcher(text).matches()) {
      return Double.parseDouble(text);
    }
    checkNumber(text, type);
    double value =
        type.kind() == ColumnType.Kind.FLOAT ? Float.parseFloat(text) : Double.parseDouble(text);
    if (Double.isInfinite(value) || (value == 0 && new BigDecimal(text).signum() != 0)) {
      throw outOfRange(type);
    }
    return value;
  }

  private static BigDecimal decimal(String text, ColumnType type) throws BadValue {
    checkNumber(text, type);
    BigDecimal value = new BigDecimal(text).stripTrailingZeros();
    if (value.scale() > type.scale()) {
      throw new BadValue("which has more fraction digits than " + a(type));
    }
    if (value.signum() != 0 && value.precision() - value.scale() > type.size() - type.scale()) {
      throw outOfRange(type);
    }
    return value.setScale(type.scale(), RoundingMode.UNNECESSARY);
  }

  private static byte[] bytes(String text) throws BadValue {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new BadValue("which is not Base64, as a binary value must be");
    }
  }

  /** Java's own parsers would take {@code 1d}, {@code 0x1p3} and the digits of any script. */
  private static void checkNumber(String text, ColumnType type) throws BadValue {
    if (text.length() > LONGEST_NUMBER || !NUMBER.matcher(text).matches()) {
      throw notA(type);
    }
  }

  private static BadValue notA(ColumnType type) {
    return new BadValue("which is not " + a(type));
  }

  private static BadValue outOfRange(ColumnType type) {
    return new BadValue("which is out of range for " + a(type));
  }

  private static String a(ColumnType type) {
    return (type.kind() == ColumnType.Kind.INT ? "an " : "a ") + type;
  }
}
