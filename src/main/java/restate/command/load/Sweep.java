package restate.command.load;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.PresentSettings;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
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

  private Sweep(Run run, List<PeriodId> periods, PeriodFiles files, boolean forced) {
    this.report = run.report();
    this.ledger = run.ledger();
    this.periods = periods;
    this.files = files;
    this.judge = new PeriodJudge(run, files.settings(), forced);
  }

  /** Reprocesses the stale periods, within the range if there is one. */
  public static void stale(RunContext context, Optional<PeriodRange> range, boolean forced) {
    context.replacer().finishInterrupted();
    List<PeriodId> stale =
        new PresentSettings(context.workspace().settings(), context.run().ledger())
            .stalePeriods(context.files().readSpec().get());
    replace(
        context,
        stale.stream().filter(period -> PeriodRange.allows(range, period.digits())).toList(),
        forced);
    Concealment.perform(context, range);
  }

  public static void all(RunContext context, boolean forced) {
    context.replacer().finishInterrupted();
    replace(
        context,
        new ReprocessPeriods(context.run(), context.workspace())
            .all(context.files().readSpec().get()),
        forced);
    Concealment.perform(context, Optional.empty());
  }

  private static void replace(RunContext context, List<PeriodId> periods, boolean forced) {
    if (!periods.isEmpty()) {

      context
          .replacer()
          .replace(periods, new Sweep(context.run(), periods, context.files(), forced));
      StandingRefusals.lift(context.run(), context.workspace(), context.files().rejects());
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
    return ledger
        .summary(period)
        .filter(PeriodSummary::canBeReadAgain)
        .filter(any -> ledger.period(period).unfinished().isEmpty())
        .map(
            any ->
                new ReprocessSelection(files, period, ledger.period(period).current()).request());
  }

  @Override
  public void approve(Version next) {
    judge.judge(next, Reprocess.SPEC.name());
  }
}
