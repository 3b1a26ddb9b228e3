package restate.table.hive.purge;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.report.Remainder;
import restate.table.OldFiles;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.load.DirectRouteFolders;
import restate.table.hive.sql.RejectsSql;
import restate.table.hive.sql.ScratchTable;

/** Hive's old files: orphaned ones, those in its trash, and an acid table's uncompacted ones. */
public record HiveOldFiles(HiveTable table) implements OldFiles {
  @Override
  public void deleteLeftovers() {
    StagingArea.deleteLeftovers(table);
    new DirectRouteFolders(table).deleteUnused();
    if (table.exists()) {
      table
          .catalog()
          .dropStatements(
              table.settings().name().database(), ScratchTable.lastingPrefix(table.ledger()))
          .forEach(table::execute);
    }
  }

  @Override
  public List<Remainder> clean(
      List<TableName> derived, Optional<Instant> lastReplaced, Cleaner cleaner) {
    return table.location().isEmpty()
        ? List.of()
        : new HiveFolders(table, new OrphanedFiles(cleaner, table.access().deleter()))
            .clean(withRejects(derived), lastReplaced);
  }

  @Override
  public Compactions requestCompactions(Set<PeriodId> periods) {
    OldAcidFiles files = new OldAcidFiles(table);
    List<Partition> partitions = files.toCompact(periods);
    return new Compactions(partitions, files.requestCompactions(partitions));
  }

  @Override
  public boolean await(Compactions requested, Duration timeout) {
    return new OldAcidFiles(table).await(requested.partitions(), requested.putOff(), timeout);
  }

  @Override
  public List<String> findReplaced(Set<PeriodId> periods, List<TableName> derived) {
    return table.exists()
        ? new ReplacedFiles(table, periods, withRejects(derived)).find()
        : List.of();
  }

  @Override
  public Optional<String> removeReplaced(Set<PeriodId> periods, List<TableName> derived) {
    return table.exists()
        ? new ReplacedFiles(table, periods, withRejects(derived)).remove()
        : Optional.empty();
  }

  private List<TableName> withRejects(List<TableName> derived) {
    return Stream.concat(
            derived.stream(),
            new RejectsSql(table.settings().name()).existing(table.session()).stream())
        .toList();
  }
}
