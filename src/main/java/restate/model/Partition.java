package restate.model;

import com.google.common.base.Splitter;
import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/**
 * A partition's key values, process time last. They are plain text, because a table that was filled
 * by hand may have any. In an acid table this is one period's share of a partition, or all of it if
 * the process time is empty.
 */
public record Partition(List<String> values) implements Comparable<Partition> {
  private static final Comparator<Iterable<String>> ORDER =
      Comparators.lexicographical(Comparator.<String>naturalOrder());
  private static final Pattern ESCAPE = Pattern.compile("%([0-9A-F]{2})");

  public Partition {
    values = List.copyOf(values);
  }

  public static Partition of(EventHour hour, ProcessTime period) {
    return new Partition(Stream.concat(hour.keys().stream(), Stream.of(period.digits())).toList());
  }

  public static Partition ofEveryPeriod(EventHour hour) {
    return new Partition(hour.keys()).ofEveryPeriod();
  }

  /** Fails unless Hive's counts are those wanted. */
  public static void checkCounts(Map<Partition, Long> found, Map<Partition, Long> wanted) {
    List<String> differences = differences(found, wanted);
    if (!differences.isEmpty()) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "Hive's count differs from the rows that were sent: "
              + Wording.some(differences)
              + ".\nSee that nothing else writes to the table, then run the command again.");
    }
  }

  /** A period's rows per event hour, as rows per partition. */
  public static SortedMap<Partition, Long> rows(ProcessTime period, Map<EventHour, Long> hours) {
    SortedMap<Partition, Long> counts = new TreeMap<>();
    hours.forEach((hour, rows) -> counts.put(of(hour, period), rows));
    return counts;
  }

  /** A phrase for each partition whose count is not the one wanted. */
  public static List<String> differences(Map<Partition, Long> found, Map<Partition, Long> wanted) {
    return Sets.union(found.keySet(), wanted.keySet()).stream()
        .sorted()
        .filter(partition -> !Objects.equals(found.get(partition), wanted.get(partition)))
        .map(
            partition ->
                partition
                    + " has "
                    + Wording.count(found.getOrDefault(partition, 0L), "row")
                    + " instead of "
                    + Wording.number(wanted.getOrDefault(partition, 0L)))
        .toList();
  }

  /** From a line of SHOW PARTITIONS: {@code event_year=2017/event_month=01/...}. */
  public static Partition parse(String name) {
    return new Partition(
        Splitter.on('/')
            .splitToStream(name)
            .map(pair -> unescape(pair.substring(pair.indexOf('=') + 1)))
            .toList());
  }

  /** A key or a value, from the way that Hive spells it in a folder's name. */
  public static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  /** For one that was parsed from an acid table, and has no last value yet. */
  public Partition ofEveryPeriod() {
    return new Partition(Stream.concat(values.stream(), Stream.of("")).toList());
  }

  /** The values before the process time, run together. */
  public String eventKey() {
    return String.join("", values.subList(0, values.size() - 1));
  }

  public String period() {
    return values.get(values.size() - 1);
  }

  /** Empty unless the keys spell a real hour, zero-padded. */
  public Optional<EventHour> hour() {
    List<String> keys = values.subList(0, values.size() - 1);
    try {
      return Optional.of(new EventHour(String.join("", keys))).filter(h -> h.keys().equals(keys));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  @Override
  public int compareTo(Partition other) {
    return ORDER.compare(values, other.values);
  }

  @Override
  public String toString() {
    return String.join("/", values);
  }
}
