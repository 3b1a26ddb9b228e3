package restate.table;

import java.util.List;
import restate.commit.Fence;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.report.Progress;

/**
 * Statements that change the table and are about no period's files: those of a compaction, an
 * expiry, a copy or a rollup. They are fenced as an attempt's are, and a dry run prints them.
 */
public final class MaintenanceTransaction implements AutoCloseable {
  private final Run run;
  private final HiveTable target;
  private final Fence fence;
  private final StagingArea area;

  /** Returns when no statement of an earlier run can land any more. */
  public MaintenanceTransaction(Run run) {
    this.run = run;
    this.target = run.target();
    this.fence = new Fence(run.workspace());
    this.area =
        new StagingArea(run.workspace(), target, target.sqlAsItStands().shape(), run.isDryRun());
    if (!run.isDryRun()) {
      fence.endEarlierAttempts(run);
    }
  }

  /** No other errand or attempt has it. */
  public String id() {
    return area.id();
  }

  /** Runs a statement that changes none of the table's rows. */
  public void prepare(String statement) {
    run.execute(statement);
  }

  public StagingArea staging() {
    return area;
  }

  /** Has the intent recorded, and then sends the statements. */
  public void send(String subject, Runnable intent, List<String> statements) {
    if (run.isDryRun()) {
      intent.run();
      run.sendPositionIfDue();
      statements.forEach(run.report()::planned);
      return;
    }
    run.workspace().progress().step(Progress.Step.INTENT, subject);
    fence.post(id(), target);
    try {
      intent.run();
      fence.send(id(), run, subject, statements);
    } catch (Failure e) {
      if (e.code() == ErrorCode.HIVE_FAILED) {
        fence.withdraw(id());
      } else {
        area.keep();
      }
      throw e;
    }
    fence.withdraw(id());
    run.workspace().progress().step(Progress.Step.COUNT, subject);
  }

  @Override
  public void close() {
    area.close();
  }
}
