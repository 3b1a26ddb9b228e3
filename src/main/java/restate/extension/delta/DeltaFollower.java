package restate.extension.delta;

import java.util.Optional;
import restate.archive.privacy.FormerValues;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.ledger.Ledger;
import restate.model.RowShape;

/** Brings the Delta table up to date at the end of one run. */
final class DeltaFollower implements Follower {
  static final String SUBJECT = "the Delta copy";

  private Task requested = Task.FOLLOW;

  /** How much to do at the end of a run. */
  enum Task {
    FOLLOW,
    /** Also make the log ready for a {@link DeltaPurge}. */
    PURGE,
    /** Also delete the files that no retained version needs. */
    EXPIRE,
    /** Also compare the log with the files on disk. */
    REPAIR,
    /** Repair, even after another writer's commit. */
    TAKE_OVER;

    boolean repairs() {
      return this == REPAIR || this == TAKE_OVER;
    }
  }

  /** Asks for a task that does more than catch up, at the end of this run. */
  void request(Task wanted) {
    requested = wanted;
  }

  /** Once the copy exists, only the configured columns are checked, which needs no connection. */
  @Override
  public void beforeLoad(RunContext context) {
    Ledger ledger = context.run().ledger();
    DeltaSettings settings = DeltaSettings.of(context.settings()).orElse(null);
    // Columns that the configuration lists have been checked. These may be the table's own.
    if (settings != null && DeltaState.of(ledger, settings).version() < 0) {
      RowShape shape = context.table().shape();
      CopyColumns.check(shape.columns(), shape.grain());
    }
  }

  @Override
  public void beforeExpiry(RunContext context) {
    request(Task.EXPIRE);
  }

  void purge(RunContext context, FormerValues values) {
    follow(context, Task.PURGE);
    Run run = context.run();
    DeltaSettings.of(context.settings())
        .filter(settings -> DeltaState.of(run.ledger(), settings).version() >= 0)
        .ifPresent(
            settings ->
                new DeltaPurge(run, context.tableContext().open(settings.location()))
                    .perform(values.periods()));
  }

  @Override
  public void follow(RunContext context) {
    follow(context, requested);
  }

  private static void follow(RunContext context, Task task) {
    Run run = context.run();
    Ledger ledger = run.ledger();
    Optional<DeltaSettings> settings =
        DeltaSettings.of(context.settings())
            .filter(
                delta -> task != Task.FOLLOW || !DeltaState.of(ledger, delta).isUpToDate(ledger));
    if (settings.isEmpty() || !run.report().canGoOn()) {
      return;
    }
    if (!ledger.scans().hasVersionsAfter(0)) {
      if (task.repairs()) {
        run.report().warn("The ledger has no rows to copy. If the table has some: restate adopt");
      }
      return;
    }
    if (!ledger.matchesTable()) {
      String waiting =
          "The Delta copy stays behind until the table has no unfinished change. See: restate status";
      if (task.repairs()) {
        throw new Failure(ErrorCode.BEHIND, waiting);
      }
      run.report().warn(waiting);
      return;
    }
    try {
      new DeltaSync(run, settings.get()).perform(task);
    } catch (Failure e) {
      throw Follower.leftBehind(
          e,
          "The Delta copy failed, and the table keeps what was loaded.",
          "Once that is mended, restate delta sync or the next load catches up.");
    }
  }
}
