package restate.command.compact;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import restate.commit.Run;
import restate.error.Failure;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RunStamp;
import restate.ledger.Watermark;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.report.RunReport;
import restate.table.CompactionResult;
import restate.table.Compactor;
import restate.table.EventTable;

/** Merges the small files that were written since the last compaction. */
public final class Compact {
  public static final RunSpec SPEC =
      RunSpec.changingTable("compact").finishingItself(Entry.CompactionIntent.KIND);

  private Compact() {}

  /** Compacts the table. With {@code all}, it covers every period. */
  public static void perform(RunContext context, boolean all) {
    Run run = context.run();
    EventTable table = context.table();
    context.replacer().finishInterrupted();
    Ledger ledger = run.ledger();
    Compactor compactor = table.compactor();
    ledger
        .maintenance()
        .unfinished(Entry.CompactionIntent.class)
        .ifPresent(begun -> compactor.finish(run, begun));
    List<PeriodSummary> periods = ledger.summaries();
    if (periods.isEmpty()) {
      run.report().detail(CompactionResult.of(List.of()));
      return;
    }
    List<PeriodId> written =
        periods.stream()
            .filter(period -> all || !ledger.maintenance().isCompactedSince(period.run()))
            .map(PeriodSummary::processTime)
            .toList();
    Grain grain = table.shape().grain();
    EventHour below =
        Watermark.after(periods, run.settings().watermarkDelay())
            .map(time -> grain.hourAt(grain.index(time)))
            .orElse(null);
    Map<String, CompactionResult.Part> done = new LinkedHashMap<>();
    if (all) {
      compactor.relocate(run).forEach(part -> done.put(part.partition(), part));
    }
    compactor.compact(run, written, below, all).forEach(part -> done.put(part.partition(), part));
    List<CompactionResult.Part> parts = List.copyOf(done.values());
    run.report().detail(CompactionResult.of(parts));
    if (!parts.isEmpty() || (!written.isEmpty() && !all)) {
      RunStamp stamp = parts.isEmpty() ? null : run.stamp();
      Entry.Compacted last =
          Objects.requireNonNullElse(
              ledger.maintenance().compacted(), new Entry.Compacted(null, 0, null));
      run.record(
          compactor.hasPutOff()
              ? new Entry.Compacted(stamp, last.through(), last.below())
              : new Entry.Compacted(stamp, ledger.lastRun(), below));
    }
  }

  /** Waits for any compactions that Hive was asked for, and puts the outcome in the report. */
  public static void await(TableContext context, RunReport report, Duration timeout) {
    if (!report.isDryRun()
        && report.summary().detail() instanceof CompactionResult requested
        && requested.filesAfter() == null) {
      try (EventTable table = context.openTable(context.ledgers().open())) {
        table.compactor().await(report, requested, timeout);
      } catch (Failure e) {
        report.stopped(e);
      }
    }
  }
}
