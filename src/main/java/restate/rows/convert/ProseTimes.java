package restate.rows.convert;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.model.WrittenTime;
import restate.model.ZoneNames;
import restate.rows.step.BadValueException;

/** Parses times with an English month, such as {@code March 5th, 2024 at 12:02 PM UTC+1}. */
final class ProseTimes {
  private static final int LONGEST = 100;
  private static final String WEEKDAY =
      "(?:(?<weekday>(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\\.?,? )?";
  private static final String MONTH =
      "(?<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\\.?";
  private static final String DAY = "(?:the )?(?<day>[0-9]{1,2})(?:st|nd|rd|th)?";
  private static final String YEAR = "(?<year>[0-9]{4}|'?[0-9]{2})";
  private static final String CLOCK =
      "(?<clock>(?<hour>[0-9]{1,2})(?::(?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]{1,9}))?)?"
          + "|(?= ?[ap]m))(?: ?(?<half>[ap]m))?|noon|midnight)";

  /** JavaScript explains an offset in brackets, in the user's language. */
  private static final String ZONE =
      "(?: ?(?<offset>(?-i:"
          + ZoneNames.OFFSET
          + "))(?: \\([^()]+\\))?| \\(?(?<zone>(?-i:"
          + ZoneNames.ANY
          + "))\\)?)?";

  private static final String JOINER = ",? (?:(?:at|on|[-@\u00b7\u2013]) )?";

  /** The clock comes after the date, before it, or before the year as in the Unix date command. */
  private static final List<Pattern> FORMS =
      Stream.of(MONTH + "[ -]" + DAY, DAY + "(?: of |[ -])" + MONTH)
          .flatMap(
              day ->
                  Stream.of(
                      WEEKDAY
                          + day
                          + "(?:(?:,? |[,-])"
                          + YEAR
                          + ")?(?:"
                          + JOINER
                          + CLOCK
                          + ZONE
                          + ")?",
                      CLOCK + ZONE + JOINER + WEEKDAY + day + ",? " + YEAR,
                      WEEKDAY + day + " " + CLOCK + ZONE + " " + YEAR))
          .map(form -> Pattern.compile(form, Pattern.CASE_INSENSITIVE))
          .toList();

  private ProseTimes() {}

  /**
   * Returns the time, or empty if the {@link TimeParser#respelled} text has another form. Throws a
   * {@link DateTimeException} if there is no such time.
   */
  static Optional<WrittenTime> parse(String text) throws BadValueException {
    if (text.length() > LONGEST) {
      return Optional.empty();
    }
    String plain = text.replace("  ", " ");
    for (Pattern form : FORMS) {
      Matcher parts = form.matcher(plain);
      if (parts.matches()) {
        return read(parts);
      }
    }
    return Optional.empty();
  }

  private static Optional<WrittenTime> read(Matcher parts) throws BadValueException {
    Optional<Month> month =
        Stream.of(Month.values()).filter(one -> isCalled(one, parts.group("month"))).findFirst();
    String zone = parts.group("offset") != null ? parts.group("offset") : parts.group("zone");
    if (month.isEmpty() || (zone != null && !ZoneNames.isZone(zone))) {
      return Optional.empty();
    }
    LocalDateTime local = atClock(date(parts, month.get()), parts);
    return Optional.of(
        zone == null ? new WrittenTime(local, null, null) : ZoneNames.attach(local, zone));
  }

  private static LocalDate date(Matcher parts, Month month) throws BadValueException {
    String year = parts.group("year");
    if (year == null) {
      throw new BadValueException("which has no year");
    }
    if (year.length() < 4) {
      throw new BadValueException(
          "whose year has only two digits. To say where the year is, set source.time-format");
    }
    LocalDate date = LocalDate.of(Integer.parseInt(year), month, number(parts.group("day")));
    DayOfWeek actual = date.getDayOfWeek();
    if (parts.group("weekday") != null && !isCalled(actual, parts.group("weekday"))) {
      throw new BadValueException("whose weekday is not that of its date");
    }
    return date;
  }

  private static LocalDateTime atClock(LocalDate date, Matcher parts) {
    if (parts.group("hour") == null) {
      return date.atTime("noon".equalsIgnoreCase(parts.group("clock")) ? 12 : 0, 0);
    }
    return date.atTime(
        IsoTimes.hourOfDay(number(parts.group("hour")), parts.group("half")),
        number(parts.group("minute")),
        number(parts.group("second")),
        IsoTimes.nanos(parts.group("fraction")));
  }

  private static boolean isCalled(Enum<?> constant, String word) {
    return constant.name().startsWith(word.toUpperCase(Locale.ROOT));
  }

  private static int number(@Nullable String digits) {
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
