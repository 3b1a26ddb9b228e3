package restate.command;

import java.time.Duration;
import java.util.Optional;
import restate.commit.DryRunOperations;
import restate.commit.TableOperations;
import restate.commit.lock.LockHolder;
import restate.commit.lock.TableLock;
import restate.commit.lock.WriterLock;
import restate.ledger.Ledger;
import restate.report.RunReport;
import restate.stage.PeriodReader;
import restate.storage.FencedDeleter;
import restate.table.HiveOperations;
import restate.table.HiveTable;
import restate.table.Workspace;

/**
 * Chooses the components through which a run has its effects. This is the only place where a dry
 * run differs from a real one.
 */
public sealed interface RunMode {
  RunReport newReport();

  WriterLock acquireLock(Workspace workspace, LockHolder holder);

  Ledger openLedger(Workspace workspace);

  PeriodReader.Stores stores(Workspace workspace, WriterLock lock);

  TableOperations operations(HiveTable table, RunReport report);

  /** A real run, which waits this long for another to end. */
  record Live(Duration lockWait) implements RunMode {
    @Override
    public RunReport newReport() {
      return new RunReport(false);
    }

    @Override
    public WriterLock acquireLock(Workspace workspace, LockHolder holder) {
      return TableLock.acquire(workspace.state(), holder, lockWait, workspace.platform());
    }

    @Override
    public Ledger openLedger(Workspace workspace) {
      return Ledger.open(workspace.state(), workspace.ledgerExtensions());
    }

    @Override
    public PeriodReader.Stores stores(Workspace workspace, WriterLock lock) {
      return PeriodReader.Stores.writable(
          workspace.state(),
          workspace::landing,
          workspace.taskRunner(Optional.of(lock::check)),
          new FencedDeleter(lock::check));
    }

    @Override
    public TableOperations operations(HiveTable table, RunReport report) {
      return new HiveOperations(table);
    }
  }

  /** A run that takes the same path, lists its statements, and changes nothing. */
  record DryRun() implements RunMode {
    @Override
    public RunReport newReport() {
      return new RunReport(true);
    }

    @Override
    public WriterLock acquireLock(Workspace workspace, LockHolder holder) {
      return WriterLock.NONE;
    }

    @Override
    public Ledger openLedger(Workspace workspace) {
      return Ledger.openReadOnly(workspace.state(), workspace.ledgerExtensions());
    }

    @Override
    public PeriodReader.Stores stores(Workspace workspace, WriterLock lock) {
      return PeriodReader.Stores.readOnly(workspace.state(), workspace::landing, Optional.empty());
    }

    @Override
    public TableOperations operations(HiveTable table, RunReport report) {
      return new DryRunOperations(
          new HiveOperations(table.withoutStartingLocalHive()), report::planned);
    }
  }
}
