package restate.model;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;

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
}
