package restate.model;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** The compact spelling shared by periods and event hours: YYYYMMDD[HH[MM]]. */
final class Digits {

  private static final DateTimeFormatter FULL =
      DateTimeFormatter.ofPattern("uuuuMMddHHmm", Locale.ROOT);

  private Digits() {}

  static LocalDateTime parse(String digits) {
    if (!hasShape(digits)) {
      throw new IllegalArgumentException("it is not YYYYMMDD, YYYYMMDDHH or YYYYMMDDHHMM");
    }
    try {
      return LocalDateTime.of(
          pair(digits, 0) * 100 + pair(digits, 2),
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

  /** Avoids a regular expression, because opening a long ledger checks 100,000 of these names. */
  private static boolean hasShape(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) < '0' || text.charAt(at) > '9') {
        return false;
      }
    }
    return text.length() == 8 || text.length() == 10 || text.length() == 12;
  }

  private static int pair(String digits, int at) {
    return at < digits.length() ? (digits.charAt(at) - '0') * 10 + digits.charAt(at + 1) - '0' : 0;
  }
}
