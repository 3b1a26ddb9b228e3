package restate.rows.convert;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.model.WrittenTime;

/** Parses dates and times that have the year first. */
public final class IsoTimes {
  /** Matches a time of day and an offset as groups 4 to 9, after a date in groups 1 to 3. */
  static final String CLOCK =
      "(?:[Tt ]([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]{1,9}))?)?( ?[AaPp][Mm])?"
          + " ?([Zz]|UTC|GMT|[+-][0-9]{2}(?::?[0-9]{2})?)?)?";

  private static final Pattern SHAPE =
      Pattern.compile("([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})" + CLOCK);

  private IsoTimes() {}

  /** Parses a time as Hive prints it, taking it as UTC. */
  public static Optional<Instant> fromHive(String text) {
    try {
      return parse(text).map(WrittenTime::asStated);
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  /** Returns the time that a table's event-time column holds, as a timestamp, a date or text. */
  public static Optional<Instant> ofEventTime(@Nullable Object value) {
    if (value instanceof LocalDate day) {
      return Optional.of(day.atStartOfDay().toInstant(ZoneOffset.UTC));
    }
    return value instanceof String text ? fromHive(text) : Optional.ofNullable((Instant) value);
  }

  /**
   * Returns the time, or empty if the text has another format. Throws a {@link DateTimeException}
   * if there is no such time.
   */
  public static Optional<WrittenTime> parse(String text) {
    Matcher parts = SHAPE.matcher(text);
    return parts.matches()
        ? Optional.of(at(LocalDate.of(number(parts, 1), number(parts, 2), number(parts, 3)), parts))
        : Optional.empty();
  }

  /** Combines a day with a match of {@link #CLOCK}. */
  static WrittenTime at(LocalDate day, Matcher clock) {
    String offset = clock.group(9);
    int hour = hourOfDay(number(clock, 4), clock.group(8));
    int nanos = nanos(clock.group(7));
    ZoneId own =
        offset == null
            ? null
            : Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset);
    return new WrittenTime(day.atTime(hour, number(clock, 5), number(clock, 6), nanos), own, null);
  }

  static int hourOfDay(int hour, @Nullable String half) {
    return half == null
        ? hour
        : ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12
            + (half.strip().equalsIgnoreCase("pm") ? 12 : 0);
  }

  static int nanos(@Nullable String fraction) {
    return fraction == null ? 0 : Integer.parseInt((fraction + "00000000").substring(0, 9));
  }

  static int number(Matcher parts, int group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
