package restate.model;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;

/** How finely the table is partitioned by event time. */
public enum Grain {
  HOUR(3_600, 10),
  DAY(86_400, 8);

  private final int seconds;
  private final int digits;

  Grain(int seconds, int digits) {
    this.seconds = seconds;
    this.digits = digits;
  }

  /** Returns how many digits an event hour has. */
  public int digits() {
    return digits;
  }

  public int seconds() {
    return seconds;
  }

  /** Parses an event hour, or throws an {@link IllegalArgumentException} with the reason. */
  public EventHour hour(String name) {
    if (name.length() != digits) {
      throw new IllegalArgumentException(
          "with grain: " + this + ", write " + "YYYYMMDDHH".substring(0, digits));
    }
    return new EventHour(name);
  }

  /** Returns the hours or days since the epoch, a key that is cheap to compute for every row. */
  public long index(Instant eventTime) {
    return Math.floorDiv(eventTime.getEpochSecond(), seconds);
  }

  /**
   * Does the same as {@link #index} for nanoseconds since the epoch, which must not be negative.
   */
  public long indexOfNanos(long nanos) {
    // Dividing by a constant is several times faster.
    return this == HOUR ? nanos / 3_600_000_000_000L : nanos / 86_400_000_000_000L;
  }

  public EventHour hourAt(long index) {
    return new EventHour(
        Digits.format(LocalDateTime.ofEpochSecond(index * seconds, 0, ZoneOffset.UTC), digits));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
