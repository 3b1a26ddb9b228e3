package restate.table.hive;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.ledger.RetentionCutoffs;
import restate.model.Partition;
import restate.model.RowShape;
import restate.model.TableName;
import restate.report.Checkup;
import restate.table.Attempt;
import restate.table.Compactor;
import restate.table.EventTable;
import restate.table.Expiry;
import restate.table.OldFiles;
import restate.table.Replacement;
import restate.table.SqlEngine;
import restate.table.TableChange;
import restate.table.TableScan;
import restate.table.hive.compact.AcidCompaction;
import restate.table.hive.compact.PartitionRewrite;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.SessionFence;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;
import restate.table.hive.load.HiveReplacement;
import restate.table.hive.purge.HiveOldFiles;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.TableSql;

/** The event table in Hive, with all of its layouts and routes. */
public record HiveEventTable(HiveTable definition) implements EventTable {

  @Override
  public TableScan newScan() {
    return new HiveScan(definition, definition.storedSql(), exists());
  }

  @Override
  public TableScan newScan(TableName source, RowShape shape) {
    return new HiveScan(
        definition, TableSql.of(source, shape, definition.describe(source).orElseThrow()), true);
  }

  @Override
  public void fence() {
    new SessionFence(definition).endEarlierAttempts();
  }

  @Override
  public Replacement newReplacement(Attempt attempt, Replacement.Rejects rejects) {
    StagingArea.deleteLeftovers(definition);
    return new HiveReplacement(definition, attempt, rejects);
  }

  @Override
  public Expiry newExpiry(Attempt attempt, RetentionCutoffs cutoffs) {
    return HiveExpiry.plan(definition, attempt, cutoffs);
  }

  @Override
  public TableChange newImport(
      Attempt attempt, TableScan source, Set<Partition> wanted, Set<Partition> stale) {
    ScratchTable copy =
        new ScratchTable(
            new TableName(definition.settings().name().database(), "restate_copy_" + attempt.id()),
            shape().columns());
    definition.execute(copy.create(false, false));
    if (!wanted.isEmpty()) {
      definition.execute(copy.fill(((HiveScan) source).sql(), wanted));
    }
    return new StatementChange(
        definition,
        definition
            .layout()
            .planImport(definition, StagingArea.of(definition, attempt), copy, wanted, stale)) {
      @Override
      public void prove() {
        definition.execute(copy.drop());
      }
    };
  }

  @Override
  public TableChange newPositionChange() {
    return new StatementChange(definition, List.of());
  }

  @Override
  public Compactor compactor() {
    return switch (definition.schema().layout()) {
      case PARTITIONED -> new PartitionRewrite(definition);
      case ACID -> new AcidCompaction(definition);
    };
  }

  @Override
  public OldFiles oldFiles() {
    return new HiveOldFiles(definition);
  }

  @Override
  public Optional<SqlEngine> sqlEngine() {
    return Optional.of(new HiveSqlEngine(definition));
  }

  @Override
  public boolean examine(Checkup checkup) {
    return new HiveCheckup(definition, checkup).examine();
  }

  @Override
  public void close() {
    definition.forget();
  }
}
