package restate.extension.delta;

import java.util.List;
import java.util.Optional;
import restate.commit.Run;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.PartitionKeys;
import restate.storage.Location;

/** Checks that this ledger may write to a folder, and to the Delta table in it, if any. */
record DeltaOwnership(Run run, Location folder, DeltaLog log, DeltaState mark) {
  /** The property of the Delta table that holds the ledger's id. */
  static final String OWNER = "restate.ledger";

  private static final String ELSEWHERE = "\nGive delta.location a folder of its own.";

  /** Returns whether the newest Delta version is the last that this ledger committed or began. */
  static boolean isOwn(DeltaLog log, DeltaState state, String id) {
    boolean begun =
        log.version() == state.version() + 1
            && state.begun() != null
            && isCommitOfAttempt(log, id, state.begun());
    return (log.version() < 0 || id.equals(log.properties().get(OWNER)))
        && (log.version() == state.version() || begun);
  }

  void check(DeltaFollower.Task task) {
    checkFolder();
    String id = run.ledger().id().orElseThrow();
    if (log.version() < 0) {
      checkMayCreate(task);
    } else if (!log.keys().equals(PartitionKeys.of(run.ledger().grain()))
        || !log.properties().getOrDefault("delta.columnMapping.mode", "none").equals("none")) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The Delta table in "
              + folder
              + " has other partition keys, or column mapping."
              + ELSEWHERE);
    } else if (!isOwn(log, mark, id) && task != DeltaFollower.Task.TAKE_OVER) {
      throw new Failure(
          ErrorCode.DELTA_CONFLICT,
          conflict(id)
              + "\nTo make it a copy of the table again, with its history kept: restate delta sync --take-over");
    }
  }

  /** A run that had lost its lock may have committed just before the one that began last. */
  private static boolean isCommitOfAttempt(DeltaLog log, String id, long lastBegun) {
    Optional<Long> run = log.transaction(id);
    return run.equals(Optional.of(lastBegun))
        || (run.filter(number -> number < lastBegun).isPresent()
            && !run.equals(log.previousTransaction(id)));
  }

  private String conflict(String id) {
    if (mark.version() < 0) {
      return "The Delta table in "
          + folder
          + (id.equals(log.properties().get(OWNER))
              ? " is not where this ledger left it."
              : " is another writer's.");
    }
    return (log.version() < mark.version()
            ? "Commits are missing from"
            : "Another writer has committed to")
        + " the Delta table in "
        + folder
        + ": it is at version "
        + log.version()
        + ", and restate left it at "
        + mark.version()
        + ". Nothing in it was changed.";
  }

  /** Fails if the copy's folder is in the table's, or the other way round. */
  static void checkApart(Address copy, Address table) {
    if (copy.below(table).isPresent() || table.below(copy).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          copy
              + " overlaps the table's own folder, so the table's readers could read its files."
              + ELSEWHERE);
    }
  }

  private void checkFolder() {
    Address own = Address.ofUri(folder.uri());
    run.table().definition().location().ifPresent(table -> checkApart(own, Address.ofUri(table)));
    if (own.scheme().startsWith("s3") && log.version() < 0) {
      run.report()
          .warn(
              "On S3, Delta cannot stop two writers from making the same version. Let nothing else write to "
                  + folder
                  + ".");
    }
  }

  private void checkMayCreate(DeltaFollower.Task task) {
    if (mark.version() >= 0 && !task.repairs()) {
      throw new Failure(
          ErrorCode.BEHIND,
          "The Delta log in "
              + folder
              + " is gone. Restore it, or build the copy anew: restate delta sync");
    }
    List<String> others =
        new ParallelLister(folder)
            .files().keySet().stream().filter(path -> !DeltaFile.isOwn(path)).toList();
    if (!others.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG, folder + " has other files: " + Wording.some(others) + "." + ELSEWHERE);
    }
  }
}
