package restate.model;

import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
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
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code source.time-format} that is a java.time pattern. Names of months are English. */
public final class TimePattern {
  public static final String EPOCH_SECONDS = "epoch-seconds";
  public static final String EPOCH_MILLIS = "epoch-millis";

  /**
   * A time that exposes common mistakes in a pattern: its week-based year, day of the year and
   * 12-hour clock hour differ from its year, day of the month and hour.
   */
  private static final ZonedDateTime PROBE =
      ZonedDateTime.of(2019, 12, 30, 23, 0, 0, 0, ZoneOffset.UTC);

  private static final Pattern UNIVERSAL = Pattern.compile("(?i)(?<![a-z])(UTC|GMT)(?![a-z+-])");

  private final String text;
  private final DateTimeFormatter formatter;

  /** Throws an {@link IllegalArgumentException} if the pattern cannot give a point in time. */
  public TimePattern(String pattern) {
    text = pattern;
    formatter =
        new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .appendPattern(pattern)
            // Strict parsing would otherwise require an era with yyyy.
            .parseDefaulting(ChronoField.ERA, 1)
            .toFormatter(Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);
    try {
      parse(formatter.format(PROBE));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "use auto, epoch-seconds, epoch-millis or a pattern with year, month and day, such as"
              + " M/d/yyyy H:mm:ss (h needs an a for AM and PM)",
          e);
    }
  }

  /** Returns the pattern, or null if the format is unset or is an epoch format. */
  public static @Nullable TimePattern of(@Nullable String format) {
    return format == null || format.equals(EPOCH_SECONDS) || format.equals(EPOCH_MILLIS)
        ? null
        : new TimePattern(format);
  }

  public boolean fits(String time) {
    try {
      return formatter.parse(time).isSupported(ChronoField.EPOCH_DAY);
    } catch (DateTimeException e) {
      return false;
    }
  }

  /**
   * Returns the times in a path. A time may not start within a number, but digits may follow it.
   */
  public Set<WrittenTime> findIn(String path) {
    Set<WrittenTime> times = new HashSet<>();
    for (int start = 0; start < path.length(); start++) {
      ParsePosition position = new ParsePosition(start);
      boolean inNumber =
          start > 0
              && Character.isDigit(path.charAt(start - 1))
              && Character.isDigit(path.charAt(start));
      if (!inNumber && formatter.parseUnresolved(path, position) != null) {
        String time = path.substring(start, position.getIndex());
        if (fits(time)) {
          times.add(parse(time));
        }
      }
    }
    return times;
  }

  public String text() {
    return text;
  }

  /**
   * Parses a time. A pattern that has no time of day gives the start of the day. The zone that Java
   * makes of an abbreviation is not kept, since Java takes BST for Bougainville and PST for PDT.
   */
  public WrittenTime parse(String text) {
    TemporalAccessor parsed = formatter.parse(text);
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (time == null
        && Stream.of(ChronoField.values())
            .anyMatch(field -> field.isTimeBased() && parsed.isSupported(field))) {
      throw new DateTimeException("the time of day is incomplete");
    }
    LocalDateTime local = LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time);
    ZoneId offset = parsed.query(TemporalQueries.offset());
    ZoneId named = parsed.query(TemporalQueries.zoneId());
    if (offset != null || named == null) {
      return new WrittenTime(local, offset, null);
    }
    boolean spelledOut =
        named.getId().contains("/")
            ? text.contains(named.getId())
            : named.getRules().isFixedOffset();
    return spelledOut || UNIVERSAL.matcher(text).find()
        ? new WrittenTime(local, spelledOut ? named : ZoneOffset.UTC, null)
        : new WrittenTime(local, null, text);
  }
}
