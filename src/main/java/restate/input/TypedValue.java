package restate.input;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;

/** A value whose format gave it a type. Its text is in the one form that needs no guessing. */
public record TypedValue(Kind kind, String text) {
  /** What the format says it is. */
  public enum Kind {
    BOOLEAN,
    NUMBER,
    /** An exact one, whose text has as many fraction digits as its type. */
    DECIMAL,
    /** A 32-bit one, whose text is the shortest that gives it back. */
    FLOAT,
    DATE,
    /** In ISO 8601, with or without an offset. */
    TIMESTAMP
  }

  public static TypedValue of(Kind kind, Object value) {
    return new TypedValue(
        kind, value instanceof BigDecimal decimal ? decimal.toPlainString() : value.toString());
  }

  /** From a count of these units since 1970. A local one is a wall-clock time of no zone. */
  public static TypedValue timestamp(long count, ChronoUnit unit, boolean local) {
    Instant time = Instant.EPOCH.plus(count, unit);
    return of(Kind.TIMESTAMP, local ? LocalDateTime.ofInstant(time, ZoneOffset.UTC) : time);
  }

  /** Hive has no type for a time of day, so it is text. */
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
