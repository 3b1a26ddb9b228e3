package restate.extension.delta;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Optional;
import restate.commit.Run;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.Auditor;
import restate.extension.Follower;
import restate.ledger.Ledger;
import restate.table.HiveTable;
import restate.table.Workspace;

/** Keeps the Delta table level with the ledger. While it is, no class of Delta's is loaded. */
public final class DeltaCopy implements Follower, Auditor {
  public static final String SUBJECT = "the Delta copy";

  private final Workspace workspace;
  private final Task task;

  /** How much to do at the end of a run. */
  public enum Task {
    FOLLOW,
    /** Also delete the files that no retained version needs. */
    EXPIRE,
    /** Also set the log against the files on disk. */
    REPAIR,
    /** Repair, even after another writer's commit. */
    TAKE_OVER;

    public boolean repairs() {
      return this == REPAIR || this == TAKE_OVER;
    }
  }

  public DeltaCopy(Workspace workspace, Task task) {
    this.workspace = workspace;
    this.task = task;
  }

  @CanIgnoreReturnValue
  public static DeltaSettings require(TableSettings settings) {
    return settings
        .delta()
        .orElseThrow(
            () ->
                new Failure(
                    ErrorCode.CONFIG,
                    "There is no Delta copy. Put this in the configuration: delta: {location: FOLDER}"));
  }

  @Override
  public void follow(Run run) {
    Ledger ledger = run.ledger();
    Optional<DeltaSettings> settings =
        workspace
            .settings()
            .delta()
            .filter(
                delta -> task != Task.FOLLOW || !DeltaState.of(ledger, delta).isUpToDate(ledger));
    if (settings.isEmpty() || !run.report().canGoOn()) {
      return;
    }
    if (!ledger.hasVersionsAfter(0)) {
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
      throw new Failure(
          e.code(),
          "The Delta copy failed, and Hive's table keeps what was loaded. "
              + e.getMessage()
              + (e.code().affectsOneStep()
                  ? "\nOnce that is mended, restate delta sync or the next load catches up."
                  : ""),
          e);
    }
  }

  @Override
  public List<Discrepancy> audit(Ledger ledger, HiveTable target, boolean deep) {
    return workspace
        .settings()
        .delta()
        .filter(any -> ledger.hasVersionsAfter(0))
        .map(settings -> new DeltaAudit(workspace, ledger, target, settings).perform(deep))
        .orElse(List.of());
  }
}
