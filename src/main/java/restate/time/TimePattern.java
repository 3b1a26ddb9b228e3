package restate.time;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** A {@code source.time-format} that is a java.time pattern. Names of months are English. */
public final class TimePattern {
  public static final String EPOCH_SECONDS = "epoch-seconds";
  public static final String EPOCH_MILLIS = "epoch-millis";

  /** Its week-based year, day of the year and hour on a 12-hour clock all differ from the usual. */
  private static final ZonedDateTime PROBE =
      ZonedDateTime.of(2019, 12, 30, 23, 0, 0, 0, ZoneOffset.UTC);

  private final String text;
  private final DateTimeFormatter formatter;

  /** An {@link IllegalArgumentException} says why the pattern gives no point in time. */
  public TimePattern(String pattern) {
    text = pattern;
    formatter =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(pattern)
            // Strict parsing would otherwise want an era beside yyyy.
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);
    try {
      parse(formatter.format(PROBE), ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "use auto, epoch-seconds, epoch-millis or a pattern with year, month and day, such as"
              + " M/d/yyyy H:mm:ss (h needs an a for AM and PM)",
          e);
    }
  }

  public String text() {
    return text;
  }

  /** A pattern with a day and no time of day gives that day's start. */
  public ZonedDateTime parse(String text, ZoneId zone) {
    TemporalAccessor parsed = formatter.parse(text);
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (time == null
        && Stream.of(ChronoField.values())
            .anyMatch(field -> field.isTimeBased() && parsed.isSupported(field))) {
      throw new DateTimeException("the time of day is incomplete");
    }
    ZoneId own = parsed.query(TemporalQueries.offset());
    if (own == null) {
      own = Objects.requireNonNullElse(parsed.query(TemporalQueries.zoneId()), zone);
    }
    return LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time).atZone(own);
  }
}
