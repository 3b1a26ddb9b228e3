package restate.time;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;

/** The compact spelling shared by process times and event hours: YYYYMMDD[HH[MM]]. */
final class Digits {
  private static final Pattern SHAPE = Pattern.compile("[0-9]{8}(?:[0-9]{2}){0,2}");
  private static final DateTimeFormatter FULL =
      DateTimeFormatter.ofPattern("uuuuMMddHHmm", Locale.ROOT);

  private Digits() {}

  static LocalDateTime parse(String digits) {
    if (!SHAPE.matcher(digits).matches()) {
      throw new IllegalArgumentException("it is not YYYYMMDD, YYYYMMDDHH or YYYYMMDDHHMM");
    }
    try {
      return LocalDateTime.of(
          Integer.parseInt(digits, 0, 4, 10),
          pair(digits, 4),
          pair(digits, 6),
          pair(digits, 8),
          pair(digits, 10));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("there is no such date or time", e);
    }
  }

  static String format(LocalDateTime time, int length) {
    return FULL.format(time).substring(0, length);
  }

  private static int pair(String digits, int at) {
    return at < digits.length() ? Integer.parseInt(digits, at, at + 2, 10) : 0;
  }
}
