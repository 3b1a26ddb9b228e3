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

/** A recorded refusal holds up {@code wait}, so it must end when its cause is gone. */
final class StandingRefusals {
  private static final Set<FileStates.State> SETTLED =
      Set.of(FileStates.State.LOADED, FileStates.State.SKIPPED);

  private StandingRefusals() {}

  /**
   * Lifts those of the periods that have no file waiting any more. It lists landing itself: a
   * listing from before a gap in the lock lacks the files that another run has refused since.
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
