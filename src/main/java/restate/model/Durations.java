package restate.model;

import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Durations as people write them: {@code 30s}, {@code 10m}, {@code 2h}, {@code 30d}. */
public final class Durations {
  public static final String SHAPE = "([0-9]{1,6}) ?([smhd])";

  private static final Pattern PARTS = Pattern.compile(SHAPE);

  private Durations() {}

  public static Duration parse(String text) {
    Matcher parts = PARTS.matcher(text.equals("0") ? "0s" : text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("write a whole number and a unit: 30s, 10m, 2h or 30d");
    }
    long amount = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "s" -> Duration.ofSeconds(amount);
      case "m" -> Duration.ofMinutes(amount);
      case "h" -> Duration.ofHours(amount);
      default -> Duration.ofDays(amount);
    };
  }

  /** Parses a timeout, which must be above zero and fit a client's int of milliseconds. */
  public static Duration parseTimeout(String text) {
    Duration timeout = parse(text);
    if (timeout.isZero() || timeout.toDays() > 7) {
      throw new IllegalArgumentException("use 1s to 7d");
    }
    return timeout;
  }

  /** Formats a duration in the largest unit that needs no fraction. */
  public static String format(Duration duration) {
    long seconds = duration.toSeconds();
    if (seconds == 0 || seconds % 60 != 0) {
      return seconds + "s";
    }
    if (seconds % 3_600 != 0) {
      return seconds / 60 + "m";
    }
    return seconds % 86_400 != 0 ? seconds / 3_600 + "h" : seconds / 86_400 + "d";
  }
}
