package restate.model;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;

/** The name of a period: when its files were collected, as in {@code 2017011201}. */
public record PeriodId(String digits) implements Comparable<PeriodId> {
  public PeriodId {
    Digits.parse(digits);
  }

  /** Returns the start of the period, as a local time in the zone of file names. */
  public LocalDateTime start() {
    return Digits.parse(digits);
  }

  public Instant start(ZoneId zone) {
    return start().atZone(zone).toInstant();
  }

  @Override
  public int compareTo(PeriodId other) {
    return digits.compareTo(other.digits);
  }

  @Override
  public String toString() {
    return digits;
  }
}
