package restate.table.iceberg;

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
import restate.table.TableAccess;
import restate.table.TableChange;
import restate.table.TableScan;
import restate.table.iceberg.commit.AttemptFence;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.compact.IcebergCompaction;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.load.IcebergExpiry;
import restate.table.iceberg.load.IcebergRejects;
import restate.table.iceberg.load.IcebergReplacement;
import restate.table.iceberg.purge.IcebergOldFiles;
import restate.table.iceberg.scan.IcebergScan;

/** The event table in Iceberg. */
record IcebergEventTable(IcebergTable definition) implements EventTable {
  @Override
  public TableScan newScan() {
    return newScan(definition.name(), definition.storedShape());
  }

  @Override
  public TableScan newScan(TableName source, RowShape shape) {
    return IcebergScan.of(() -> definition.committer().session().load(source), shape);
  }

  @Override
  public void fence() {
    // A ledger that is not the table's must not add a snapshot, or delete a file.
    definition.checkLedger();
    new AttemptFence(definition.committer()).endEarlierAttempts();
  }

  @Override
  public void takeOver(
      Supplier<Attempt> attempts, Supplier<List<Version>> versions, Replacement.Rejects rejects) {
    try (Attempt attempt = attempts.get()) {
      new AttemptFence(definition.committer()).addEmptySnapshot(definition.name());
      new IcebergRejects(definition).takeOver(attempt, versions.get(), rejects);
    }
  }

  @Override
  public Replacement newReplacement(Attempt attempt, Replacement.Rejects rejects) {
    TableAccess access = definition.access();
    String prefix = access.folders().stagingPrefix();
    access.unlessDryRun(
        () ->
            access
                .deleter()
                .deleteQuietlyIn(
                    access.folders().staging(), entry -> entry.name().startsWith(prefix)));
    return new IcebergReplacement(definition, attempt, rejects);
  }

  @Override
  public Expiry newExpiry(Attempt attempt, RetentionCutoffs cutoffs) {
    return IcebergExpiry.plan(definition, attempt, cutoffs);
  }

  @Override
  public TableChange newPositionChange() {
    return (position, steps) -> {
      steps.next(0, 1);
      definition
          .access()
          .unlessDryRun(
              () ->
                  TableAttempt.commitAlone(
                      definition.committer(), definition.name(), position, draft -> {}));
    };
  }

  @Override
  public Compactor compactor() {
    return new IcebergCompaction(definition);
  }

  @Override
  public OldFiles oldFiles() {
    return new IcebergOldFiles(definition);
  }

  @Override
  public Optional<SqlEngine> sqlEngine() {
    return Optional.empty();
  }

  @Override
  public boolean examine(Checkup checkup) {
    return new IcebergCheckup(definition, checkup).examine();
  }

  @Override
  public void close() {
    definition.forget();
  }
}
