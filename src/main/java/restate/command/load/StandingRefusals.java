package restate.command.load;

import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.archive.RejectStore;
import restate.archive.door.PeriodFiles;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.LandingScanner;
import restate.archive.landing.StrayFiles;
import restate.commit.Run;
import restate.error.Refusal;
import restate.ledger.Entry;
import restate.ledger.PresentSettings;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/**
 * Keeps the ledger's refusals, stray files and pending files true, since they hold up {@code wait}.
 */
final class StandingRefusals {

  private StandingRefusals() {}

  /** Refuses the stray files that may have rows of the range, and records them all. */
  static void refuseStrays(
      Run run, PeriodFiles files, Landing landing, Optional<PeriodRange> range) {
    PresentSettings present = new PresentSettings(run.settings(), run.ledger());
    StrayFiles strays =
        landing.strays(
            () -> present.offlineReadSpec().or(() -> Optional.of(files.readSpec().get())));
    for (StrayFiles.Found stray : strays.found()) {
      if (stray.digits().stream().allMatch(digits -> PeriodRange.allows(range, digits))) {
        if (stray.hasImpossibleTime()) {
          run.report().refused(stray.digits().orElseThrow(), 0, new Refusal(stray.advice()));
        } else {
          run.report().refusedFile(stray.advice());
        }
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
   * Records again the refusals that a change has ended by taking only some of their landing files.
   * A {@link #lift} must follow, for those that have no file left. The old reason is not repeated,
   * since it may quote a record that has been loaded or erased meanwhile.
   */
  static void restore(Run run, List<Entry.Refused> before) {
    String reason = "Only some of its files have been loaded since. To try the rest: restate load";
    for (Entry.Refused old : before) {
      if (run.ledger().refusal(old.processTime()).isEmpty()) {
        run.record(
            new Entry.Refused(old.processTime(), old.files(), reason, old.doubted(), old.rows()));
      }
    }
  }

  /**
   * Lifts the holds of periods that no longer have a file waiting. It lists landing itself, because
   * a listing from before the lock was yielded lacks files that another run has refused.
   */
  static void lift(Run run, RejectStore rejects) {
    if (run.ledger().refusals().isEmpty()
        && run.ledger().files().strays().isEmpty()
        && run.ledger().files().pending().isEmpty()) {
      return;
    }
    Optional<Landing> landing =
        new LandingScanner(run.folders(), run.platform()).scanIfSet(run.ledger());
    if (landing.filter(folder -> !folder.unlisted().isEmpty()).isPresent()) {
      return;
    }
    // Without a read spec no file is read, so only the strays that are on record and unchanged
    // remain.
    landing.ifPresent(folder -> recordStrays(run, folder, folder.strays(Optional::empty)));
    FileStates states = new FileStates(run.ledger());
    Predicate<PeriodId> stands =
        period ->
            run.report().hasProblem(period)
                || landing.filter(folder -> hasFileWaiting(folder, period, states)).isPresent();
    for (Entry.Refused refused : run.ledger().refusals()) {
      if (!stands.test(refused.processTime())) {
        run.record(new Entry.Lifted(refused.processTime()));
        rejects.deleteRefused(refused.processTime());
      }
    }
    recordPending(run, run.ledger().files().pending().stream().filter(stands));
  }

  private static boolean hasFileWaiting(Landing landing, PeriodId period, FileStates states) {
    return landing.files(period).stream()
        .anyMatch(
            file ->
                LandingFile.unlessUnreadable(
                    () -> !states.of(period, file).isSettled(), unreadable -> true));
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
            .filter(stray -> !stray.hours().isEmpty() || stray.unread() != null)
            .toList();
    if (!now.equals(run.ledger().files().strays()) && landing.unlisted().isEmpty()) {
      run.record(new Entry.Strays(now));
    }
  }
}
