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
import java.util.function.Supplier;
import restate.model.Partition;
import restate.model.PeriodRange;

/** Hive's row counts by period. An acid table is scanned once to get them. */
public final class TableRowCounts {
  private final Supplier<TableQueries> queries;
  private final TableSql sql;
  private final Optional<SortedMap<Partition, Long>> scanned;
  private final SortedSet<Partition> partitions;

  public TableRowCounts(
      Supplier<TableQueries> queries, TableSql sql, boolean exists, Optional<PeriodRange> range) {
    this.queries = queries;
    this.sql = sql;
    this.scanned =
        !exists
            ? Optional.of(new TreeMap<>())
            : !sql.layout().isPartitionedByPeriod()
                ? Optional.of(queries.get().countAll(sql, range))
                : Optional.empty();
    this.partitions =
        new TreeSet<>(
            scanned
                .map(Map::keySet)
                .orElseGet(() -> queries.get().partitions(sql, Optional.empty())));
    partitions.removeIf(partition -> !PeriodRange.allows(range, partition.period()));
  }

  /** Returns the partitions as the partitioned layout would have them. Some may be empty. */
  public SortedSet<Partition> partitions() {
    return Collections.unmodifiableSortedSet(partitions);
  }

  public SortedMap<Partition, Long> count(Collection<String> periods) {
    Set<String> wanted = Set.copyOf(periods);
    return scanned
        .<SortedMap<Partition, Long>>map(
            all ->
                new TreeMap<>(
                    Maps.filterKeys(all, partition -> wanted.contains(partition.period()))))
        .orElseGet(() -> queries.get().count(sql, periods));
  }

  /** Returns a SQL builder for these periods, whose queries read no other event hours. */
  public TableSql sql(Collection<String> periods) {
    return scanned.isPresent() ? sql.within(count(periods).keySet()) : sql;
  }
}
