package restate.read;

import java.time.Instant;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import org.jspecify.annotations.Nullable;

/**
 * Reads the one form that nearly all event times have, without the cost of a regular expression.
 */
final class PlainTime {
  private static final int SECONDS_END = "2017-01-11T21:01:43".length();

  private PlainTime() {}

  /** Null for anything else, valid or not, which {@link IsoTimes} then judges. */
  static @Nullable Instant parse(String text, boolean zoneIsUtc) {
    boolean marked = text.endsWith("Z");
    int end = marked ? text.length() - 1 : text.length();
    if (end < SECONDS_END || !(marked || zoneIsUtc) || !hasSeparators(text)) {
      return null;
    }
    int day = epochDay(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10));
    int second = secondOfDay(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19));
    int nanos = end == SECONDS_END ? 0 : nanos(text, end);
    return day == Integer.MIN_VALUE || second < 0 || nanos < 0
        ? null
        : Instant.ofEpochSecond(day * 86_400L + second, nanos);
  }

  private static boolean hasSeparators(String text) {
    return text.charAt(4) == '-'
        && text.charAt(7) == '-'
        && (text.charAt(10) == 'T' || text.charAt(10) == ' ')
        && text.charAt(13) == ':'
        && text.charAt(16) == ':';
  }

  private static int epochDay(int year, int month, int day) {
    boolean real =
        year >= 1
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year));
    return real ? (int) LocalDate.of(year, month, day).toEpochDay() : Integer.MIN_VALUE;
  }

  private static int secondOfDay(int hour, int minute, int second) {
    return (hour | minute | second) < 0 || hour > 23 || minute > 59 || second > 59
        ? -1
        : (hour * 60 + minute) * 60 + second;
  }

  private static int nanos(String text, int end) {
    int length = end - SECONDS_END - 1;
    if (text.charAt(SECONDS_END) != '.' || length < 1 || length > 9) {
      return -1;
    }
    return digits(text, SECONDS_END + 1, end) * com.google.common.math.IntMath.pow(10, 9 - length);
  }

  /** Negative unless they are all digits. */
  private static int digits(String text, int from, int to) {
    int value = 0;
    for (int at = from; at < to; at++) {
      int digit = text.charAt(at) - '0';
      if (digit < 0 || digit > 9) {
        return -1;
      }
      value = value * 10 + digit;
    }
    return value;
  }
}
