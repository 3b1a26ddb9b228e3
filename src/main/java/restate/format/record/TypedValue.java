package restate.format.record;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;

/** A value that has a type in its file format. Its text is canonical, so parsing needs no guess. */
public record TypedValue(Kind kind, String text) {
  /** The type that the file format gives the value. */
  public enum Kind {
    BOOLEAN,
    NUMBER,
    /** An exact number, whose text has as many fraction digits as its type. */
    DECIMAL,
    /** A 32-bit float, whose text is the shortest that parses back to the same value. */
    FLOAT,
    DATE,
    /** A timestamp in ISO 8601, with or without an offset. */
    TIMESTAMP
  }

  public static TypedValue of(Kind kind, Object value) {
    return new TypedValue(
        kind, value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString());
  }

  /** Converts a count of units since 1970. A local timestamp is a wall-clock time with no zone. */
  public static TypedValue timestamp(long count, ChronoUnit unit, boolean local) {
    return timestamp(Instant.EPOCH.plus(count, unit), local);
  }

  /** Converts a time, which is given as if in UTC if it is local. */
  public static TypedValue timestamp(Instant time, boolean local) {
    return of(Kind.TIMESTAMP, local ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : time);
  }

  /** Returns a time of day as text, because Hive has no type for it. */
  public static String timeOfDay(long count, ChronoUnit unit) {
    return DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.MIDNIGHT.plus(count, unit));
  }

  public static TypedValue date(long epochDay) {
    return of(Kind.DATE, LocalDate.ofEpochDay(epochDay));
  }

  public static TypedValue decimal(byte[] unscaled, int scale) {
    if (unscaled.length > 1_000 || Math.abs(scale) > 1_000) {
      throw new BadFileException(
          "a decimal has more than the limit of 1,000 bytes or fraction digits");
    }
    return of(Kind.DECIMAL, new BigDecimal(new BigInteger(unscaled), scale));
  }
}
