package restate.table;

import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** A table's row counts by period. Unless it is partitioned by period, it is scanned just once. */
public final class TableRowCounts {
  private final TableScan rows;
  private final Optional<SortedMap<Partition, Long>> scanned;
  private final SortedSet<Partition> partitions;

  public TableRowCounts(TableScan rows, Optional<PeriodRange> range) {
    this.rows = rows;
    this.scanned =
        rows.isPartitionedByPeriod() ? Optional.empty() : Optional.of(rows.countAll(range));
    this.partitions =
        new TreeSet<>(scanned.map(Map::keySet).orElseGet(() -> rows.partitions(Optional.empty())));
    partitions.removeIf(partition -> !PeriodRange.allows(range, partition.period()));
  }

  /** Returns the counts that the table must have of a period, according to the ledger. */
  public static SortedMap<Partition, Long> recorded(Ledger ledger, PeriodId period) {
    Optional<Version> current = ledger.period(period).current();
    return Partition.rows(period, current.map(ledger.cutoffs()::kept).orElseGet(TreeMap::new));
  }

  /** Returns the partitions as the partitioned layout would have them. Some may be empty. */
  public SortedSet<Partition> partitions() {
    return Collections.unmodifiableSortedSet(partitions);
  }

  public SortedMap<Partition, Long> count(Collection<String> periods) {
    if (scanned.isEmpty()) {
      return rows.count(periods);
    }
    Set<String> wanted = Set.copyOf(periods);
    return new TreeMap<>(Maps.filterKeys(scanned.get(), key -> wanted.contains(key.period())));
  }

  /** Returns a scan for these periods, which reads no other event hours. */
  public TableScan scan(Collection<String> periods) {
    return scanned.isPresent() ? rows.within(count(periods).keySet()) : rows;
  }
}
