package restate.model;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

/** An event time in UTC, truncated to the table's grain: {@code 2017011122}, or a day. */
public record EventHour(String digits) implements Comparable<EventHour> {
  public EventHour {
    Digits.parse(digits);
  }

  public Instant start() {
    return Digits.parse(digits).toInstant(ZoneOffset.UTC);
  }

  /** Returns the values of the partition keys: year, month, day and, at hour grain, hour. */
  public List<String> keys() {
    List<String> keys = new ArrayList<>(List.of(digits.substring(0, 4)));
    for (int at = 4; at < digits.length(); at += 2) {
      keys.add(digits.substring(at, at + 2));
    }
    return List.copyOf(keys);
  }

  @Override
  public int compareTo(EventHour other) {
    return digits.compareTo(other.digits);
  }

  @Override
  public String toString() {
    return digits;
  }
}
