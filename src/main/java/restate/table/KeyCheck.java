package restate.table;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import restate.error.Wording;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PartitionSpec;

/** Checks on a few partitions that a table's time keys follow its event time in UTC. */
public final class KeyCheck {
  /** Where the partitions are taken from, by time. Those at either end may be of wrong clocks. */
  private static final List<Double> PLACES = List.of(0.5, 0.75, 0.9, 0.99);

  /** Keys that follow the arrival time misplace more rows even if those are only a second late. */
  private static final long ROWS_PER_ODD_ROW = 10_000;

  private static final int WIDEST_OFFSET = 14;

  private KeyCheck() {}

  /** The rows that the partitions of one time have in one event hour. */
  private record Count(Partition partition, String time, EventHour hour, long rows) {
    boolean fits(int offset) {
      return Grain.HOUR.hourAt(Grain.HOUR.index(hour.start()) + offset).digits().startsWith(time);
    }
  }

  /** Says what the keys follow instead, as a sentence. An empty table gives no objection. */
  public static Optional<String> objection(
      TableSurvey table, PartitionSpec keys, String eventTime) {
    List<Count> counts = new ArrayList<>();
    table
        .countByHour(sample(table.partitions(), keys), eventTime)
        .forEach(
            (partition, hours) ->
                hours.forEach(
                    (hour, rows) ->
                        keys.timeOf(partition)
                            .ifPresent(
                                time -> counts.add(new Count(partition, time, hour, rows)))));
    if (fitAll(counts, 0)) {
      return Optional.empty();
    }
    Count odd =
        counts.stream()
            .filter(count -> !count.fits(0))
            .max(Comparator.comparing(Count::rows))
            .orElseThrow();
    String cause =
        IntStream.rangeClosed(-WIDEST_OFFSET, WIDEST_OFFSET)
            .boxed()
            .filter(offset -> fitAll(counts, offset))
            .min(Comparator.comparing(Math::abs))
            .map(offset -> "seem to follow another time zone, UTC" + ZoneOffset.ofHours(offset))
            .orElse("seem to follow the arrival time, or another column");
    return Optional.of(
        "The table's keys do not follow "
            + eventTime
            + " in UTC, and "
            + cause
            + ": partition "
            + Wording.printable(keys.path(odd.partition()))
            + " has "
            + Wording.count(odd.rows(), "row")
            + " of the event hour "
            + odd.hour()
            + ".");
  }

  private static boolean fitAll(List<Count> counts, int offset) {
    long all = counts.stream().mapToLong(Count::rows).sum();
    long odd = counts.stream().filter(count -> !count.fits(offset)).mapToLong(Count::rows).sum();
    return odd * ROWS_PER_ODD_ROW <= all;
  }

  private static List<Partition> sample(List<Partition> partitions, PartitionSpec keys) {
    SortedMap<String, Partition> byTime = new TreeMap<>();
    for (Partition partition : partitions) {
      keys.timeOf(partition)
          .filter(time -> !time.isEmpty())
          .ifPresent(time -> byTime.putIfAbsent(time, partition));
    }
    List<Partition> all = List.copyOf(byTime.values());
    return all.size() <= PLACES.size()
        ? all
        : PLACES.stream().map(place -> all.get((int) (place * all.size()))).distinct().toList();
  }
}
