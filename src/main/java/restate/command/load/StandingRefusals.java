package restate.command.load;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.archive.RejectStore;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.StrayFiles;
import restate.commit.Run;
import restate.error.Failure;
import restate.error.Refusal;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.PresentSettings;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/**
 * Keeps the ledger's refusals, stray files and pending files true, since they hold up {@code wait}.
 */
final class StandingRefusals {
  private static final Set<FileStates.State> SETTLED =
      Set.of(FileStates.State.LOADED, FileStates.State.SKIPPED);

  private StandingRefusals() {}

  /** Refuses the stray files that may have rows of the range, and records them all. */
  static void refuseStrays(RunContext context, Landing landing, Optional<PeriodRange> range) {
    Run run = context.run();
    TableContext workspace = context.workspace();
    StrayFiles strays =
        new StrayFiles(
            landing,
            run.ledger(),
            workspace.settings(),
            () ->
                new PresentSettings(workspace.settings(), run.ledger())
                    .offlineReadSpec()
                    .or(() -> Optional.of(context.files().readSpec().get())),
            workspace.clock().instant());
    for (StrayFiles.Found stray : strays.found()) {
      if (stray.digits().stream().allMatch(digits -> PeriodRange.allows(range, digits))) {
        stray
            .digits()
            .filter(any -> stray.hasImpossibleTime())
            .ifPresentOrElse(
                digits -> run.report().refused(digits, 0, new Refusal(stray.advice())),
                () -> run.report().refusedFile(stray.advice()));
      }
    }
    if (!strays.withoutRows().isEmpty()) {
      run.record(new Entry.Checksums(strays.withoutRows()));
    }
    recordStrays(run, landing, strays);
  }

  /** Records that the period lacks a pending file. It must come before the rest is committed. */
  static void holdPending(Run run, PeriodId period) {
    recordPending(run, Stream.concat(run.ledger().files().pending().stream(), Stream.of(period)));
  }

  /**
   * Lifts the holds of periods that no longer have a file waiting. It lists landing itself, because
   * a listing from before the lock was yielded lacks files that another run has refused.
   */
  static void lift(Run run, TableContext workspace, RejectStore rejects) {
    if (run.ledger().refusals().isEmpty()
        && run.ledger().files().strays().isEmpty()
        && run.ledger().files().pending().isEmpty()) {
      return;
    }
    Optional<Landing> landing = workspace.landing().scanIfSet(run.ledger());
    if (landing.filter(folder -> !folder.unlisted().isEmpty()).isPresent()) {
      return;
    }
    // Without a read spec no file is read, so only the strays that are on record and unchanged
    // remain.
    landing.ifPresent(
        folder ->
            recordStrays(
                run,
                folder,
                new StrayFiles(
                    folder,
                    run.ledger(),
                    workspace.settings(),
                    Optional::empty,
                    workspace.clock().instant())));
    FileStates states = new FileStates(run.ledger());
    Predicate<PeriodId> stands =
        period ->
            run.report().hasProblem(period)
                || !landing.stream()
                    .flatMap(folder -> folder.files(period).stream())
                    .allMatch(file -> isDealtWith(states, period, file));
    for (Entry.Refused refused : run.ledger().refusals()) {
      if (!stands.test(refused.processTime())) {
        run.record(new Entry.Lifted(refused.processTime()));
        rejects.deleteRefused(refused.processTime());
      }
    }
    recordPending(run, run.ledger().files().pending().stream().filter(stands));
  }

  private static void recordPending(Run run, Stream<PeriodId> periods) {
    List<PeriodId> now = periods.distinct().sorted().toList();
    if (!now.equals(run.ledger().files().pending())) {
      run.record(new Entry.Pending(now));
    }
  }

  private static void recordStrays(Run run, Landing landing, StrayFiles strays) {
    List<Entry.Strays.Stray> now =
        strays.found().stream()
            .map(StrayFiles.Found::stray)
            .filter(stray -> !stray.hours().isEmpty())
            .toList();
    if (!now.equals(run.ledger().files().strays()) && landing.unlisted().isEmpty()) {
      run.record(new Entry.Strays(now));
    }
  }

  private static boolean isDealtWith(FileStates states, PeriodId period, LandingFile file) {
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
