package restate.command.compact;

import java.time.Duration;
import java.util.List;
import restate.commit.Run;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RunStamp;
import restate.ledger.Watermark;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.ProcessTime;
import restate.report.RunReport;
import restate.table.HiveTable;
import restate.table.Workspace;

/** Merges the small files that were written since the last compaction. */
public final class Compact {
  public static final RunSpec SPEC =
      RunSpec.changingTable("compact").finishingItself(Entry.CompactionIntent.KIND);

  private Compact() {}

  /** Compacts the table. With {@code all}, it also covers what an earlier compaction has seen. */
  public static void perform(RunContext context, boolean all) {
    Run run = context.run();
    HiveTable table = context.table();
    context.replacer().finishInterrupted();
    Ledger ledger = run.ledger();
    List<PeriodSummary> periods = ledger.summaries();
    if (periods.isEmpty()) {
      run.report().detail(CompactionResult.of(List.of()));
      return;
    }
    List<ProcessTime> written =
        periods.stream()
            .filter(period -> all || !ledger.maintenance().isCompactedSince(period.run()))
            .map(PeriodSummary::processTime)
            .toList();
    Grain grain = table.shape().grain();
    EventHour below =
        Watermark.after(periods, context.workspace().settings().watermarkDelay())
            .map(time -> grain.hourAt(grain.index(time)))
            .orElse(null);
    AcidCompaction requests = new AcidCompaction(run, table);
    List<CompactionResult.Part> parts =
        switch (table.layout().compaction()) {
          case BY_HIVE -> requests.send(written, below, all);
          case REWRITE -> new PartitionRewrite(run, table, context.transactions()).perform(written);
        };
    run.report().detail(CompactionResult.of(parts));
    if (!parts.isEmpty() || (!written.isEmpty() && !all)) {
      RunStamp stamp = parts.isEmpty() ? null : run.allocateStamp();
      Entry.Compacted last = ledger.maintenance().compacted();
      long seenBefore = last == null ? 0 : last.through();
      run.record(
          new Entry.Compacted(stamp, requests.hasPutOff() ? seenBefore : ledger.lastRun(), below));
    }
  }

  /** Waits for any compactions that Hive was asked for, and puts the outcome in the report. */
  public static void await(Workspace workspace, RunReport report, Duration timeout) {
    if (!report.isDryRun()
        && report.summary().detail() instanceof CompactionResult requested
        && requested.filesAfter() == null) {
      AcidCompaction.await(workspace, report, requested, timeout);
    }
  }
}
