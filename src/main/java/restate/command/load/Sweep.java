package restate.command.load;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.ledger.PresentSettings;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.ReadSpec;
import restate.report.RunReport;

/**
 * {@code reprocess --all} and {@code --stale}, which apply today's settings to history. They read
 * the archive alone.
 */
public final class Sweep implements FileSelector {
  private static final int PERIODS_PER_NOTE = 48;

  private final RunReport report;
  private final Ledger ledger;
  private final List<PeriodId> periods;
  private final PeriodFiles files;
  private final PeriodJudge judge;

  private Sweep(RunContext context, List<PeriodId> periods, boolean forced) {
    this.report = context.run().report();
    this.ledger = context.run().ledger();
    this.periods = periods;
    this.files = context.files();
    this.judge = new PeriodJudge(context, forced);
  }

  /** Reprocesses the stale periods, within the range if there is one. */
  public static void stale(RunContext context, Optional<PeriodRange> range, boolean forced) {
    context.replacer().finishInterrupted();
    List<PeriodId> stale =
        new PresentSettings(context.settings(), context.run().ledger())
            .stalePeriods(context.files().readSpec().get());
    replace(
        context,
        stale.stream().filter(period -> PeriodRange.allows(range, period.digits())).toList(),
        forced);
    Concealment.perform(context, range);
  }

  public static void all(RunContext context, boolean forced) {
    context.replacer().finishInterrupted();
    replace(context, remaining(context.run(), context.files().readSpec().get()), forced);
    Concealment.perform(context, Optional.empty());
  }

  private static void replace(RunContext context, List<PeriodId> periods, boolean forced) {
    if (!periods.isEmpty()) {
      Sweep sweep = new Sweep(context, periods, forced);
      context.replacer().replace(periods, sweep);
      StandingRefusals.lift(context.run(), context.files().rejects());
    }
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    int position = Collections.binarySearch(periods, period);
    if (position % PERIODS_PER_NOTE == 0) {
      report.note(
          "Reprocessing "
              + period
              + ", which is "
              + Wording.number(position + 1L)
              + " of "
              + Wording.count(periods.size(), "period")
              + ".");
    }
    // Another run may have withdrawn it between two batches.
    PeriodHistory history = ledger.period(period);
    return ledger
        .summary(period)
        .filter(summary -> summary.canBeReadAgain() && history.unfinished().isEmpty())
        .map(any -> new FileSelection(files, period, history.current()).toReprocess());
  }

  @Override
  public boolean mayBeAskedEarly() {
    return true;
  }

  @Override
  public void approve(Version next) {
    judge.judge(next, Reprocess.SPEC.name());
  }

  /** Returns every period that can be read again, but for those that an earlier try has done. */
  private static List<PeriodId> remaining(Run run, ReadSpec present) {
    Ledger ledger = run.ledger();
    Optional<Long> after = ledger.settings().sweepAfter();
    Set<PeriodId> stale =
        Set.copyOf(new PresentSettings(run.settings(), ledger).stalePeriods(present));
    List<PeriodId> lost = new ArrayList<>();
    List<PeriodId> periods = new ArrayList<>();
    long done = 0;
    for (PeriodSummary summary : Iterables.filter(ledger.summaries(), one -> !one.isWithdrawn())) {
      PeriodId period = summary.processTime();
      if (!summary.canBeReadAgain() || !ledger.cutoffs().keepsFilesOf(period)) {
        lost.add(period);
      } else if (after.isPresent()
          && !stale.contains(period)
          && wasReprocessedAfter(ledger, summary, after.get())) {
        done++;
      } else {
        periods.add(period);
      }
    }
    if (!lost.isEmpty()) {
      run.report()
          .warn(
              "The archive does not have their files, so left as they are: "
                  + Wording.some(lost)
                  + ".");
    }
    if (after.isPresent()) {
      run.report()
          .note(
              "Going on where the last reprocess --all stopped: "
                  + Wording.count(done, "period")
                  + " done already.");
    } else if (!periods.isEmpty()) {
      run.record(new Entry.SweepBegun(ledger.lastRun()));
    }
    run.whenSucceeded(
        () -> ledger.settings().sweepAfter().ifPresent(any -> run.record(Entry.SweepBegun.END)));
    return periods;
  }

  private static boolean wasReprocessedAfter(Ledger ledger, PeriodSummary period, long run) {
    return period.run() > run
        && ledger.period(period.processTime()).versions().stream()
            .filter(made -> made.run().number() > run)
            .anyMatch(made -> made.version().kind() == Version.Kind.REPROCESS);
  }
}
