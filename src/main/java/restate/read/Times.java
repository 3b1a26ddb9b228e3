package restate.read;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ISO 8601 dates and times, in the years 1 to 9999. */
public final class Times {
  private static final String DAY = "([0-9]{4})-([0-9]{2})-([0-9]{2})";
  private static final Pattern DATE = Pattern.compile(DAY);
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          DAY
              + "(?:[T ]([0-9]{2}):([0-9]{2})(?::([0-9]{2})(?:\\.([0-9]{1,9}))?)?"
              + " ?(Z|UTC|[+-][0-9]{2}(?::?[0-9]{2})?)?)?");
  private static final DateTimeFormatter HIVE =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .toFormatter(Locale.ROOT)
          .withZone(ZoneOffset.UTC);
  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999999999Z");

  private Times() {}

  /** A time as Hive prints it, taken as UTC. */
  public static Optional<Instant> fromHive(String text) {
    try {
      return Optional.of(instant(text, ZoneOffset.UTC));
    } catch (BadValue e) {
      return Optional.empty();
    }
  }

  /**
   * The zone applies where the text has no offset. A time that its clocks showed twice is the first
   * of the two, and one that they skipped is read with the offset from before the change.
   */
  static Instant instant(String text, ZoneId zone) throws BadValue {
    Matcher parts = TIMESTAMP.matcher(text);
    if (!parts.matches()) {
      throw new BadValue("which is not a timestamp such as 2017-01-11T21:01:43.588Z");
    }
    String fraction = parts.group(7);
    String offset = parts.group(8);
    try {
      int nanos = fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
      Instant time =
          day(parts)
              .atTime(number(parts, 4), number(parts, 5), number(parts, 6), nanos)
              .atZone(offset == null ? zone : ZoneId.of(offset))
              .toInstant();
      if (time.isBefore(EARLIEST) || time.isAfter(LATEST)) {
        throw new BadValue("which is outside the years 1 to 9999");
      }
      return time;
    } catch (DateTimeException e) {
      throw new BadValue("and there is no such date or time");
    }
  }

  static LocalDate date(String text) throws BadValue {
    Matcher parts = DATE.matcher(text);
    if (!parts.matches() || text.startsWith("0000")) {
      throw new BadValue("which is not a date such as 2017-01-11");
    }
    try {
      return day(parts);
    } catch (DateTimeException e) {
      throw new BadValue("and there is no such date");
    }
  }

  /** {@code 2017-01-11 21:01:43.588}, in UTC. */
  static String hiveSpelling(Instant time) {
    return HIVE.format(time);
  }

  private static LocalDate day(Matcher parts) {
    return LocalDate.of(number(parts, 1), number(parts, 2), number(parts, 3));
  }

  private static int number(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
