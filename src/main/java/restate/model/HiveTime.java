package restate.model;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Hive's own spelling of a timestamp. */
public final class HiveTime {
  private static final DateTimeFormatter FORMAT =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private HiveTime() {}

  /** Formats a time in UTC, as in {@code 2017-01-11 21:01:43.588}. */
  public static String spell(Instant time) {
    return FORMAT.format(time);
  }

  /** Parses what {@link #spell} gives. Returns empty for any other text. */
  public static Optional<Instant> parse(String text) {
    try {
      return Optional.of(FORMAT.parse(text, Instant::from));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** Returns the time that a table's event-time column holds, as a timestamp, a date or text. */
  public static Optional<Instant> ofEventTime(@Nullable Object value) {
    if (value instanceof LocalDate day) {
      return Optional.of(day.atStartOfDay().toInstant(ZoneOffset.UTC));
    }
    return value instanceof String text ? parse(text) : Optional.ofNullable((Instant) value);
  }
}
