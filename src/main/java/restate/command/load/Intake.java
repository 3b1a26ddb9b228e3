package restate.command.load;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.archive.Archive;
import restate.archive.door.PeriodFiles;
import restate.archive.landing.FileStates;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.LandingScanner;
import restate.archive.landing.RefusedFiles;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.commit.replace.PeriodReplacer;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PresentSettings;
import restate.ledger.RefusedRows;
import restate.ledger.Timeline;
import restate.model.PeriodId;

/**
 * What {@code load} and {@code reprocess} share: the landing folder, and the checks that a period
 * with new files must pass.
 */
abstract class Intake implements FileSelector {
  final Run run;
  final Ledger ledger;
  final PeriodFiles files;
  final CopyFinder copies;
  final PeriodJudge judge;
  final WrongYearCheck wrongYears;

  /** The landing folder as it was last listed, if this command takes files from it. */
  Optional<Landing> landing = Optional.empty();

  /** The new and changed files of each period that has been selected. */
  final ListMultimap<PeriodId, LandingFile> fresh = ArrayListMultimap.create();

  Intake(RunContext context, boolean forced) {
    this.run = context.run();
    this.ledger = run.ledger();
    this.files = context.files();
    this.copies = new CopyFinder(run, files);
    this.judge = new PeriodJudge(context, forced);
    this.wrongYears = new WrongYearCheck(ledger);
  }

  @Override
  public final boolean mayBeAskedEarly() {
    return true;
  }

  /** Replaces the periods, and then those whose year no longer looks wrong among them. */
  final void replace(PeriodReplacer replacer, List<PeriodId> periods) {
    replacer.replace(periods, this);
    replacer.replace(wrongYears.noLongerAlone(), this);
    copies.record();
  }

  /**
   * Selects the fresh files that have been taken, which leaves out any that changed meanwhile and
   * so is pending. Returns false if none is left.
   */
  @CanIgnoreReturnValue
  final boolean selectFresh(
      PeriodId period, Map<LandingFile, Archive.ArchivedFile> taken, FileSelection selection) {
    taken.forEach(
        (file, copy) -> {
          if (isInLanding(file)) {
            selection.takeFromLanding(file, copies.fingerprint(file, copy), copy);
          } else {
            selection.takeGiven(file, copy);
          }
        });
    if (taken.size() < fresh.get(period).size()) {
      StandingRefusals.holdPending(run, period);
    }
    return !taken.isEmpty();
  }

  final boolean isInLanding(LandingFile file) {
    return landing.isPresent() || file.isIn(run.folders().landing());
  }

  /** Lists the landing folder, and fails if none is set. */
  final Landing awaitAndScan() {
    return new LandingScanner(run.folders(), run.platform()).awaitAndScan(ledger);
  }

  /**
   * Refuses new files for a period that is still far off, since every period before it would be a
   * gap.
   */
  final void refuseFuture(PeriodId period) {
    if (fresh.containsKey(period)
        && new Timeline(run.settings().source(), run.platform().clock()).isFuture(period)) {
      throw new Refusal(
          Wording.printable(fresh.get(period).get(0).name())
              + " is named for a period that starts more than a day from now.\nRename it, or set it aside: "
              + fresh.get(period).get(0).skipCommand());
    }
  }

  /**
   * Records a refusal, only once however often a scheduled run meets it.
   *
   * @param offered the period's files in landing, or those that were named
   * @param replacing whether the period's rows were to be replaced, even if no file has changed
   */
  final void record(
      PeriodId period,
      FileStates states,
      List<LandingFile> offered,
      boolean replacing,
      Refusal refusal) {
    Set<LandingFile> waiting = new LinkedHashSet<>();
    boolean changed = false;
    for (LandingFile file : offered) {
      FileStates.State state =
          LandingFile.unlessUnreadable(() -> states.of(period, file), any -> FileStates.State.NEW);
      changed |= state == FileStates.State.CHANGED;
      if (!state.isSettled()) {
        waiting.add(file);
      }
    }
    waiting.addAll(fresh.get(period));
    PresentSettings present = new PresentSettings(run.settings(), ledger);
    boolean replaces = replacing || changed;
    RefusedRows rows =
        present
            .usableReadSpec()
            .map(spec -> RefusedFiles.survey(present, spec, period, List.copyOf(waiting), replaces))
            .orElse(null);
    Entry.Refused before = ledger.refusal(period).orElse(null);
    if (landing.isEmpty() && before != null && rows != null) {
      // Named files say nothing of those in landing, whose refusal this one takes the place of.
      rows = Optional.ofNullable(before.rows()).map(rows::plus).orElse(null);
    }
    Entry.Refused entry =
        new Entry.Refused(period, states.digest(offered), refusal.getMessage(), List.of(), rows);
    if (before == null || !before.followedBy(entry).equals(before)) {
      run.record(entry);
    }
  }
}
