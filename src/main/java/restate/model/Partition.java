package restate.model;

import com.google.common.base.Splitter;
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
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/**
 * A partition's key values, with the process time last. They are plain text, because a table that
 * was filled by hand may have any values. In an acid table, this stands for one period's rows in a
 * partition, or for the whole partition if the process time is empty.
 */
public record Partition(List<String> values) implements Comparable<Partition> {
  private static final Comparator<Iterable<String>> ORDER =
      Comparators.lexicographical(Comparator.<String>naturalOrder());
  private static final Pattern ESCAPE = Pattern.compile("%([0-9A-F]{2})");

  public Partition {
    values = List.copyOf(values);
  }

  public static Partition of(EventHour hour, PeriodId period) {
    return new Partition(Stream.concat(hour.keys().stream(), Stream.of(period.digits())).toList());
  }

  public static Partition ofEveryPeriod(EventHour hour) {
    return new Partition(hour.keys()).ofEveryPeriod();
  }

  /** Fails unless the row counts that Hive found equal the wanted counts. */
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

  /** Converts a period's row counts by event hour to row counts by partition. */
  public static SortedMap<Partition, Long> rows(PeriodId period, Map<EventHour, Long> hours) {
    SortedMap<Partition, Long> counts = new TreeMap<>();
    hours.forEach((hour, rows) -> counts.put(of(hour, period), rows));
    return counts;
  }

  /** Describes each partition whose row count differs from the wanted count. */
  public static List<String> differences(Map<Partition, Long> found, Map<Partition, Long> wanted) {
    List<String> differences = new ArrayList<>();
    for (Partition partition : new TreeSet<>(Sets.union(found.keySet(), wanted.keySet()))) {
      if (!Objects.equals(found.get(partition), wanted.get(partition))) {
        String rows = Wording.count(found.getOrDefault(partition, 0L), "row");
        String instead = Wording.number(wanted.getOrDefault(partition, 0L));
        differences.add(partition + " has " + rows + " instead of " + instead);
      }
    }
    return differences;
  }

  /** Parses a line of SHOW PARTITIONS, such as {@code event_year=2017/event_month=01/...}. */
  public static Partition parse(String name) {
    return new Partition(
        Splitter.on('/')
            .splitToStream(name)
            .map(pair -> unescape(pair.substring(pair.indexOf('=') + 1)))
            .toList());
  }

  /** Decodes a key or a value that Hive has escaped for use in a folder name. */
  public static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            escape ->
                Matcher.quoteReplacement(
                    Character.toString(Integer.parseInt(escape.group(1), 16))));
  }

  /** Appends an empty process time to a partition that was parsed from an acid table. */
  public Partition ofEveryPeriod() {
    return new Partition(Stream.concat(values.stream(), Stream.of("")).toList());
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
  public int compareTo(Partition other) {
    return ORDER.compare(values, other.values);
  }

  @Override
  public String toString() {
    return String.join("/", values);
  }
}
