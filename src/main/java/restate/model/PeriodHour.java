package restate.model;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/**
 * One period's rows in one event hour, which is the unit that the ledger counts.
 *
 * @param values the year, month, day and perhaps hour, and then the process time. They are plain
 *     text, because a table that was filled by hand may have any.
 */
public record PeriodHour(List<String> values) implements Comparable<PeriodHour> {
  private static final Comparator<Iterable<String>> ORDER =
      Comparators.lexicographical(Comparator.<String>naturalOrder());

  public PeriodHour {
    values = List.copyOf(values);
  }

  public static PeriodHour of(EventHour hour, PeriodId period) {
    return new PeriodHour(Stream.concat(hour.keys().stream(), Stream.of(period.digits())).toList());
  }

  /** Fails unless the row counts that were found equal the wanted counts. */
  public static void checkCounts(Map<PeriodHour, Long> found, Map<PeriodHour, Long> wanted) {
    List<String> differences = differences(found, wanted);
    if (!differences.isEmpty()) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "The table's count differs from the rows that were sent: "
              + Wording.some(differences)
              + ".\nSee that nothing else writes to the table, then run the command again.");
    }
  }

  /** Converts a period's row counts by event hour to counts by period and hour. */
  public static SortedMap<PeriodHour, Long> rows(PeriodId period, Map<EventHour, Long> hours) {
    SortedMap<PeriodHour, Long> counts = new TreeMap<>();
    hours.forEach((hour, rows) -> counts.put(of(hour, period), rows));
    return counts;
  }

  /** Describes each one whose row count differs from the wanted count. */
  public static List<String> differences(
      Map<PeriodHour, Long> found, Map<PeriodHour, Long> wanted) {
    List<String> differences = new ArrayList<>();
    for (PeriodHour one : new TreeSet<>(Sets.union(found.keySet(), wanted.keySet()))) {
      if (!Objects.equals(found.get(one), wanted.get(one))) {
        String rows = Wording.count(found.getOrDefault(one, 0L), "row");
        String instead = Wording.number(wanted.getOrDefault(one, 0L));
        differences.add(one + " has " + rows + " instead of " + instead);
      }
    }
    return differences;
  }

  /** Returns the values before the process time, concatenated. */
  public String eventKey() {
    return String.join("", values.subList(0, values.size() - 1));
  }

  public String period() {
    return values.get(values.size() - 1);
  }

  /** Returns the event hour, or empty unless the keys spell a real hour with zero padding. */
  public Optional<EventHour> hour() {
    List<String> keys = values.subList(0, values.size() - 1);
    try {
      return Optional.of(new EventHour(String.join("", keys))).filter(h -> h.keys().equals(keys));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Returns the start of the event hour, or of 1970 if the keys spell no hour. */
  public Instant start() {
    return hour().map(EventHour::start).orElse(Instant.EPOCH);
  }

  @Override
  public int compareTo(PeriodHour other) {
    return ORDER.compare(values, other.values);
  }

  @Override
  public String toString() {
    return String.join("/", values);
  }
}
