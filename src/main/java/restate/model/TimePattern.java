package restate.model;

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
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code source.time-format} that is a java.time pattern. Names of months are English. */
public final class TimePattern {
  public static final String EPOCH_SECONDS = "epoch-seconds";
  public static final String EPOCH_MILLIS = "epoch-millis";

  /** Its week-based year, day of the year and hour on a 12-hour clock all differ from the usual. */
  private static final ZonedDateTime PROBE =
      ZonedDateTime.of(2019, 12, 30, 23, 0, 0, 0, ZoneOffset.UTC);

  private static final Pattern UNIVERSAL = Pattern.compile("(?i)(?<![a-z])(UTC|GMT)(?![a-z+-])");
  private static final DateTimeFormatter ABBREVIATION = DateTimeFormatter.ofPattern("z", Locale.US);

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

  /** Null for a format that is no pattern. */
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
    LocalDateTime local = LocalDate.from(parsed).atTime(time == null ? LocalTime.MIDNIGHT : time);
    ZoneId offset = parsed.query(TemporalQueries.offset());
    ZoneId named = parsed.query(TemporalQueries.zoneId());
    if (offset != null || named == null) {
      return local.atZone(offset == null ? zone : offset);
    }
    boolean spelledOut =
        named.getId().contains("/")
            ? text.contains(named.getId())
            : named.getRules().isFixedOffset();
    return spelledOut || UNIVERSAL.matcher(text).find()
        ? local.atZone(spelledOut ? named : ZoneOffset.UTC)
        : abbreviated(text, local, zone);
  }

  /** Java takes BST for Bougainville and PST for PDT, so an abbreviation must be the zone's own. */
  private static ZonedDateTime abbreviated(String text, LocalDateTime local, ZoneId zone) {
    List<String> words = List.of(text.toUpperCase(Locale.ROOT).split("[^A-Z]+", -1));
    return Stream.of(local.atZone(zone), local.atZone(zone).withLaterOffsetAtOverlap())
        .filter(candidate -> words.contains(ABBREVIATION.format(candidate)))
        .findFirst()
        .orElseThrow(
            () -> new DateTimeException("its zone is not what source.zone is called at that time"));
  }
}
