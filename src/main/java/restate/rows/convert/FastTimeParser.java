package restate.rows.convert;

import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * Parses the most common time formats from bytes, as nanoseconds since 1970. Anything else, valid
 * or not, gives {@link #NONE} and is left to {@link TimeParser}.
 */
final class FastTimeParser {
  static final long NONE = -1;

  private static final int DATE_END = "2017-01-11".length();
  private static final int SECONDS_END = "2017-01-11T21:01:43".length();
  private static final int OFFSET_LENGTH = "+02:00".length();
  private static final long NANOS = 1_000_000_000;

  /** The nanoseconds of later years would not fit a long. */
  private static final int LAST_YEAR = 2261;

  /** The epoch day on which each month starts, from January 1970 on. */
  private static final int[] MONTH_STARTS = monthStarts();

  private FastTimeParser() {}

  /**
   * Parses a time such as {@code 2017-01-11T21:01:43.588}. It may have a space for the T, and may
   * end in Z or an offset.
   */
  static long time(byte[] text, int from, int to, ZoneId zone) {
    if (to - from < SECONDS_END) {
      return NONE;
    }
    long day = day(text, from);
    int second = secondOfDay(text, from + DATE_END);
    if (day < 0 || second < 0) {
      return NONE;
    }
    long local = day * 86_400 + second;
    int end = to;
    long seconds;
    if (text[to - 1] == 'Z') {
      end--;
      seconds = local;
    } else if (to - from >= SECONDS_END + OFFSET_LENGTH && text[to - 3] == ':') {
      end -= OFFSET_LENGTH;
      seconds = withOffset(local, text, end);
    } else {
      seconds = secondsInZone(local, zone);
    }
    long fraction = end == from + SECONDS_END ? 0 : fraction(text, from + SECONDS_END, end);
    return seconds < 0 || fraction < 0 ? NONE : seconds * NANOS + fraction;
  }

  /** Parses a date such as {@code 2017-01-11}, as days since 1970. */
  static long date(byte[] text, int from, int to) {
    return to - from == DATE_END ? day(text, from) : NONE;
  }

  /**
   * Converts epoch seconds of ten digits or milliseconds of thirteen, from 2001 to 2030. No date
   * without separators looks like those.
   */
  static long epoch(long count, boolean seconds, boolean millis) {
    if (seconds && count >= 1_000_000_000L && count < 1_900_000_000L) {
      return count * NANOS;
    }
    return millis && count >= 1_000_000_000_000L && count < 1_900_000_000_000L
        ? count * (NANOS / 1_000)
        : NONE;
  }

  /** Converts the nanoseconds since 1970 that a wall clock in this zone shows. */
  static long inZone(long local, ZoneId zone) {
    long seconds =
        local < 0 || local > Long.MAX_VALUE - 86_400 * NANOS
            ? NONE
            : secondsInZone(local / NANOS, zone);
    return seconds < 0 ? NONE : seconds * NANOS + local % NANOS;
  }

  private static long day(byte[] text, int at) {
    int century = pair(text, at);
    int ofCentury = pair(text, at + 2);
    int year = century * 100 + ofCentury;
    int month = pair(text, at + 5);
    int day = pair(text, at + 8);
    if (text[at + 4] != '-'
        || text[at + 7] != '-'
        || (ofCentury | (year - 1970) | (LAST_YEAR - year)) < 0
        || ((month - 1) | (12 - month) | (day - 1)) < 0) {
      return NONE;
    }
    int index = (year - 1970) * 12 + month - 1;
    int found = MONTH_STARTS[index] + day - 1;
    return found < MONTH_STARTS[index + 1] ? found : NONE;
  }

  private static int secondOfDay(byte[] text, int at) {
    int hour = pair(text, at + 1);
    int minute = pair(text, at + 4);
    int second = pair(text, at + 7);
    boolean real =
        (text[at] == 'T' || text[at] == ' ')
            && text[at + 3] == ':'
            && text[at + 6] == ':'
            && (hour | minute | second | (23 - hour) | (59 - minute) | (59 - second)) >= 0;
    return real ? (hour * 60 + minute) * 60 + second : -1;
  }

  private static long fraction(byte[] text, int point, int end) {
    int length = end - point - 1;
    return text[point] != '.' || length < 1 || length > 9
        ? NONE
        : FastNumberParser.digits(text, point + 1, end) * FastNumberParser.powerOfTen(9 - length);
  }

  private static long withOffset(long local, byte[] text, int at) {
    int hours = pair(text, at + 1);
    int minutes = pair(text, at + 4);
    if ((text[at] != '+' && text[at] != '-')
        || (hours | minutes | (17 - hours) | (59 - minutes)) < 0) {
      return NONE;
    }
    return local + (text[at] == '+' ? -60L : 60L) * (hours * 60L + minutes);
  }

  /** Gives {@link #NONE} for a time that the zone's clocks skipped or showed twice. */
  private static long secondsInZone(long local, ZoneId zone) {
    if (zone instanceof ZoneOffset offset) {
      return local - offset.getTotalSeconds();
    }
    List<ZoneOffset> offsets =
        zone.getRules().getValidOffsets(LocalDateTime.ofEpochSecond(local, 0, ZoneOffset.UTC));
    return offsets.size() == 1 ? local - offsets.get(0).getTotalSeconds() : NONE;
  }

  /** Parses two digits, and returns a negative number if either byte is not a digit. */
  private static int pair(byte[] text, int at) {
    int tens = text[at] - '0';
    int ones = text[at + 1] - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
  }

  private static int[] monthStarts() {
    int[] starts = new int[(LAST_YEAR - 1969) * 12 + 1];
    for (int index = 1; index < starts.length; index++) {
      int before = index - 1;
      starts[index] =
          starts[before] + Month.of(before % 12 + 1).length(Year.isLeap(1970L + before / 12));
    }
    return starts;
  }
}
