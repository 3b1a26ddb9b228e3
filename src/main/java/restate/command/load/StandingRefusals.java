package restate.command.load;

import java.util.Optional;
import java.util.Set;
import restate.commit.Run;
import restate.error.Failure;
import restate.input.archive.RejectStore;
import restate.input.landing.FileStates;
import restate.input.landing.Landing;
import restate.input.landing.LandingFile;
import restate.ledger.Entry;
import restate.model.ProcessTime;
import restate.table.Workspace;

/** Lifts recorded refusals whose cause is gone, since they would hold up {@code wait}. */
final class StandingRefusals {
  private static final Set<FileStates.State> SETTLED =
      Set.of(FileStates.State.LOADED, FileStates.State.SKIPPED);

  private StandingRefusals() {}

  /**
   * Lifts the refusals of periods that no longer have a file waiting. It lists landing itself,
   * because a listing from before the lock was yielded lacks files that another run has refused.
   */
  static void lift(Run run, Workspace workspace, RejectStore rejects) {
    if (run.ledger().refusals().isEmpty()) {
      return;
    }
    Optional<Landing> landing = workspace.scanLandingIfSet(run.ledger());
    if (landing.filter(folder -> !folder.unlisted().isEmpty()).isPresent()) {
      return;
    }
    FileStates states = new FileStates(run.ledger());
    for (Entry.Refused refused : run.ledger().refusals()) {
      ProcessTime period = refused.processTime();
      if (!run.report().hasProblem(period)
          && landing.stream()
              .flatMap(folder -> folder.files(period).stream())
              .allMatch(file -> isDealtWith(states, period, file))) {
        run.record(new Entry.Lifted(period));
        rejects.deleteRefused(period);
      }
    }
  }

  private static boolean isDealtWith(FileStates states, ProcessTime period, LandingFile file) {
    try {
      return SETTLED.contains(states.of(period, file));
    } catch (Failure e) {
      if (LandingFile.isUnreadable(e)) {
        return false;
      }
      throw e;
    }
  }
}
