package restate.table;

import static java.util.stream.Collectors.toSet;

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
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.RowShape;

/** A table's row counts by period. Unless it is partitioned by period, it is scanned just once. */
public final class TableRowCounts {
  private final TableScan rows;
  private final Optional<SortedMap<PeriodHour, Long>> scanned;
  private final SortedSet<PeriodHour> partitions;

  /** Counts the periods in the range, and leaves out those that the ledger has as another job's. */
  public TableRowCounts(TableScan rows, Ledger ledger, Optional<PeriodRange> range) {
    Optional<PeriodRange> counted = range.or(() -> ledger.since().map(PeriodRange::from));
    this.rows = rows;
    this.scanned =
        rows.isPartitionedByPeriod() ? Optional.empty() : Optional.of(rows.countAll(counted));
    this.partitions = new TreeSet<>(scanned.map(Map::keySet).orElseGet(this::listed));
    partitions.removeIf(
        one -> !PeriodRange.allows(range, one.period()) || !ledger.isOwn(one.period()));
  }

  /** Returns the counts that the table must have of a period, according to the ledger. */
  public static SortedMap<PeriodHour, Long> recorded(Ledger ledger, PeriodId period) {
    Optional<Version> current = ledger.period(period).current();
    return PeriodHour.rows(period, current.map(ledger.cutoffs()::kept).orElseGet(TreeMap::new));
  }

  /** Returns where there may be rows. Keys that do not tell the hour give only the period. */
  public SortedSet<PeriodHour> partitions() {
    return Collections.unmodifiableSortedSet(partitions);
  }

  public SortedMap<PeriodHour, Long> count(Collection<String> periods) {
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

  private Set<PeriodHour> listed() {
    RowShape shape = rows.shape();
    return rows.partitions(Optional.empty()).stream()
        .map(partition -> shape.hourOf(shape.keys().timeValues(partition), "", partition.period()))
        .collect(toSet());
  }
}
