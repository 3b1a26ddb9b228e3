package restate.table.hive.purge;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.ledger.Ledger;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.storage.Location;
import restate.table.CompactionResult.State;
import restate.table.OldFiles;
import restate.table.hive.core.HiveCompactor;
import restate.table.hive.core.HiveTable;

/** The files in which an acid table keeps deleted rows until Hive has compacted them. */
record OldAcidFiles(HiveTable table) {

  /** Returns the partitions whose files keep deleted rows of these periods until a compaction. */
  List<Partition> toCompact(Set<PeriodId> periods) {
    Ledger ledger = table.ledger();
    if (!table.exists() || !table.isAcid()) {
      return List.of();
    }
    PartitionSpec keys = table.shape().keys();
    Set<String> times =
        ledger.periods(Optional.empty()).stream()
            .filter(
                period ->
                    periods.contains(period)
                        || hasVersionsBeyondTheArchive(ledger, period)
                        || hasRowsDeletedByExpiry(ledger, period))
            .flatMap(period -> ledger.period(period).versions().stream())
            .flatMap(made -> made.version().hours().keySet().stream())
            .map(keys::timeOf)
            .collect(toSet());
    return table.partitions(Optional.empty()).stream()
        .filter(partition -> keys.timeOf(partition).filter(times::contains).isPresent())
        .filter(this::mayHaveDeletedRows)
        .toList();
  }

  /**
   * Waits until Hive has compacted the partitions, and returns whether their old files are gone.
   */
  boolean await(OldFiles.Compactions requested, Duration timeout) {
    Map<Partition, State> outcomes =
        new HiveCompactor(table).await(requested.partitions(), requested.putOff(), timeout);
    return !outcomes.containsValue(State.REQUESTED)
        && requested.partitions().stream()
            .filter(partition -> outcomes.get(partition) != State.DONE)
            .noneMatch(this::mayHaveDeletedRows);
  }

  /** One base or delta has no deleted row, though a table with buckets has several files in it. */
  private boolean mayHaveDeletedRows(Partition partition) {
    return table.countFiles(partition) > 1
        && entriesOf(partition).filter(names -> names.size() == 1).isEmpty();
  }

  /** Lists what Hive reads in the partition's usual folder, if this user can. */
  private Optional<List<String>> entriesOf(Partition partition) {

    try {
      Location folder = table.folders().folderOf(partition);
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

  /** In a table that another job shares, expiry deletes rows and drops no partition. */
  private static boolean hasRowsDeletedByExpiry(Ledger ledger, PeriodId period) {
    return ledger.since().isPresent()
        && ledger.summary(period).filter(summary -> summary.expired() > 0).isPresent();
  }
}
