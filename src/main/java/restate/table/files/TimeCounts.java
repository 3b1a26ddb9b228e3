package restate.table.files;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.model.PeriodHour;

/**
 * Rows by period and by their partitions' time, which is as fine as files can be counted unread.
 */
public final class TimeCounts {
  private final PartitionSpec keys;
  private final Map<Key, Long> rows = new HashMap<>();

  private record Key(String period, Optional<String> time) {}

  public TimeCounts(PartitionSpec keys) {
    this.keys = keys;
  }

  /** Adds the rows that a file of this partition has of some periods. */
  public void add(Partition partition, Map<String, Long> byPeriod) {
    byPeriod.forEach(
        (period, count) -> rows.merge(new Key(period, keys.timeOf(partition)), count, Long::sum));
  }

  /** Returns true if these are the counts that the ledger's give. */
  public boolean match(Map<PeriodHour, Long> hours) {
    Map<Key, Long> wanted = new HashMap<>();
    hours.forEach(
        (hour, count) ->
            wanted.merge(new Key(hour.period(), hour.hour().map(keys::timeOf)), count, Long::sum));
    return rows.equals(wanted);
  }
}
