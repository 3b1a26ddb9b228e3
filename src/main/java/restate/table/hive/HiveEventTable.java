package restate.table.hive;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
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
import restate.table.StoredTable;
import restate.table.TableChange;
import restate.table.TableScan;
import restate.table.files.SwapJournal;
import restate.table.hive.compact.AcidCompaction;
import restate.table.hive.compact.FileCompaction;
import restate.table.hive.compact.PartitionRewrite;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.SessionFence;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;
import restate.table.hive.load.HiveReplacement;
import restate.table.hive.load.RejectsRepair;
import restate.table.hive.purge.HiveExpiry;
import restate.table.hive.purge.HiveOldFiles;
import restate.table.hive.sql.TableSql;

/** The event table in Hive, with all of its layouts and routes. */
record HiveEventTable(HiveTable definition) implements EventTable {

  @Override
  public TableScan newScan() {
    return new HiveScan(
        definition,
        definition.storedSql(),
        definition.stored().filter(StoredTable::hasProcessTime).isPresent());
  }

  @Override
  public TableScan newScan(TableName source, RowShape shape) {
    return new HiveScan(
        definition, TableSql.of(source, shape, definition.describe(source).orElseThrow()), true);
  }

  @Override
  public void fence() {
    new SessionFence(definition).endEarlierAttempts();
    new SwapJournal(definition.access()).settle();
  }

  @Override
  public void takeOver(
      Supplier<Attempt> attempts, Supplier<List<Version>> versions, Replacement.Rejects rejects) {
    RejectsRepair.perform(definition, attempts, versions.get(), rejects);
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
  public TableChange newPositionChange() {
    return new StatementChange(definition, List.of());
  }

  @Override
  public Compactor compactor() {
    if (definition.isAcid()) {
      return new AcidCompaction(definition);
    }
    return definition.writesOwnFiles()
        ? new FileCompaction(definition)
        : new PartitionRewrite(definition);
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
