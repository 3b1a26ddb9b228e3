package restate.table.hive.purge;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.Pause;
import restate.ledger.Ledger;
import restate.model.EventHour;
import restate.model.LayoutName;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.storage.Location;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.CompactorSql;

/** The files in which an acid table keeps deleted rows until Hive has compacted them. */
record OldAcidFiles(HiveTable table) {
  private static final Duration POLL = Duration.ofSeconds(1);

  /** Returns the partitions whose files keep deleted rows of these periods until a compaction. */
  List<Partition> toCompact(Set<PeriodId> periods) {
    Ledger ledger = table.ledger();
    if (!table.exists() || table.schema().layout() != LayoutName.ACID) {
      return List.of();
    }
    Set<EventHour> hours =
        ledger.periods(Optional.empty()).stream()
            .filter(
                period -> periods.contains(period) || hasVersionsBeyondTheArchive(ledger, period))
            .flatMap(period -> ledger.period(period).versions().stream())
            .flatMap(made -> made.version().hours().keySet().stream())
            .collect(toSet());
    return table.partitions(Optional.empty()).stream()
        .filter(partition -> partition.hour().filter(hours::contains).isPresent())
        .filter(this::mayHaveDeletedRows)
        .toList();
  }

  /**
   * Asks Hive to compact the partitions. Returns those for which that is too soon, because a
   * compaction that began before the erasure has yet to end.
   */
  Set<Partition> requestCompactions(Collection<Partition> partitions) {
    CompactorSql sql = new CompactorSql(table.sql());
    Map<Partition, String> states =
        partitions.isEmpty() ? Map.of() : sql.compactions(table.session());
    Set<Partition> putOff = new TreeSet<>();
    for (Partition partition : partitions) {
      if (CompactorSql.UNDER_WAY.contains(states.getOrDefault(partition, ""))) {
        putOff.add(partition);
      } else {
        table.execute(sql.compact(partition));
      }
    }
    return putOff;
  }

  /**
   * Waits until Hive has compacted the partitions, and returns whether their old files are gone.
   */
  boolean await(List<Partition> partitions, Set<Partition> putOff, Duration timeout) {
    long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);
    for (Set<Partition> waiting = putOff; ; Pause.sleep(POLL)) {
      waiting = requestCompactions(waiting);
      Map<Partition, String> states =
          Maps.filterKeys(
              new CompactorSql(table.sql()).compactions(table.session()),
              Set.copyOf(partitions)::contains);
      boolean ended =
          waiting.isEmpty() && Collections.disjoint(states.values(), CompactorSql.UNDER_WAY);
      if (ended) {
        return partitions.stream()
            .filter(one -> !"succeeded".equals(states.get(one)))
            .noneMatch(this::mayHaveDeletedRows);
      }
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
    }
  }

  /** One base or delta has no deleted row, though a table with buckets has several files in it. */
  private boolean mayHaveDeletedRows(Partition partition) {
    return table.queries().files(table.sql(), partition).count() > 1
        && entriesOf(partition).filter(names -> names.size() == 1).isEmpty();
  }

  /** Lists what Hive reads in the partition's usual folder, if this user can. */
  private Optional<List<String>> entriesOf(Partition partition) {
    List<String> keys = PartitionKeys.of(table.shape().grain());
    try {
      Location folder = table.open(table.location().orElseThrow());
      for (int at = 0; at < keys.size() - 1; at++) {
        folder = folder.child(keys.get(at) + "=" + partition.values().get(at));
      }
      return Optional.of(folder.names().stream().filter(name -> !name.matches("[._].*")).toList());
    } catch (Failure e) {
      LoggerFactory.getLogger(OldAcidFiles.class).debug("Only Hive can see the partition", e);
      return Optional.empty();
    }
  }

  /** Nothing shows whether a replaced version had the values, once its files are gone. */
  private static boolean hasVersionsBeyondTheArchive(Ledger ledger, PeriodId period) {
    return ledger.summary(period).filter(summary -> summary.version() > 1).isPresent()
        && !ledger.hasEveryVersionOf(period);
  }
}
