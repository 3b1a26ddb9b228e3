package restate.command.compact;

import java.util.List;
import restate.commit.Run;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RunStamp;
import restate.ledger.Watermark;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.ProcessTime;

/** Looks at what was written since the last compaction, and has its small files merged. */
public final class Compact {
  private Compact() {}

  /** With {@code all}, it also looks at what an earlier compaction has seen. */
  public static void perform(Run run, boolean all) {
    run.finishInterrupted(period -> true);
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
    Grain grain = run.target().shape().grain();
    EventHour below =
        Watermark.after(periods, run.workspace().settings().completeness().delay())
            .map(time -> grain.hourAt(grain.index(time)))
            .orElse(null);
    AcidCompaction requests = new AcidCompaction(run);
    List<CompactionResult.Part> parts =
        switch (run.target().layout().compaction()) {
          case BY_HIVE -> requests.send(written, below, all);
          case REWRITE -> new PartitionRewrite(run).perform(written);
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
}
