package restate.command;

import java.time.Duration;
import java.util.Optional;
import restate.commit.lock.LockHolder;
import restate.commit.lock.TableLock;
import restate.commit.lock.WriterLock;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.read.PeriodReader;
import restate.read.yarn.YarnTaskRunner;
import restate.report.RunReport;
import restate.storage.FencedDeleter;

/**
 * Chooses the components through which a run has its effects. This is the only place where a dry
 * run differs from a real one.
 */
public sealed interface RunMode {
  RunReport newReport();

  WriterLock acquireLock(TableContext workspace, LockHolder holder);

  Ledger openLedger(TableContext workspace);

  PeriodReader.Stores stores(TableContext workspace, WriterLock lock);

  /** A real run, which waits this long for another to end. */
  record Live(Duration lockWait) implements RunMode {
    @Override
    public RunReport newReport() {
      return new RunReport(false);
    }

    @Override
    public WriterLock acquireLock(TableContext workspace, LockHolder holder) {
      return TableLock.acquire(workspace.folders().state(), holder, lockWait, workspace.platform());
    }

    @Override
    public Ledger openLedger(TableContext workspace) {
      return Ledger.open(workspace.folders().state(), workspace.extensions().ledgers());
    }

    @Override
    public PeriodReader.Stores stores(TableContext workspace, WriterLock lock) {
      return PeriodReader.Stores.writable(
          workspace.folders().state(),
          workspace.folders()::landing,
          YarnTaskRunner.of(
              workspace.folders(),
              workspace.platform(),
              workspace.progress(),
              Optional.of(lock::check)),
          new FencedDeleter(lock::check));
    }
  }

  /** A run that takes the same path, lists its statements, and changes nothing. */
  record DryRun() implements RunMode {
    @Override
    public RunReport newReport() {
      return new RunReport(true);
    }

    @Override
    public WriterLock acquireLock(TableContext workspace, LockHolder holder) {
      return WriterLock.NONE;
    }

    @Override
    public Ledger openLedger(TableContext workspace) {
      return Ledger.openReadOnly(workspace.folders().state(), workspace.extensions().ledgers());
    }

    @Override
    public PeriodReader.Stores stores(TableContext workspace, WriterLock lock) {
      return PeriodReader.Stores.readOnly(
          workspace.folders().state(), workspace.folders()::landing, Optional.empty());
    }
  }
}
