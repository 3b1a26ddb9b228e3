package restate.table;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.ledger.Entry;
import restate.ledger.RunStamp;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.report.RunReport;

/** Merges a table's small files, and changes no row. */
public interface Compactor {
  /** The run for which files are merged. How a merge is recorded depends on the kind of table. */
  interface Committer {
    Attempt fenceAndBegin();

    RunStamp stamp();

    void record(Entry entry);
  }

  /**
   * Merges files, or asks the server to.
   *
   * @param written the periods that were written since the last compaction
   * @param below the first event hour that the watermark has not passed
   * @param all whether every period counts as written. Where restate merges the files itself, it
   *     then disregards the watermark too.
   */
  List<CompactionResult.Part> compact(
      Committer run, List<PeriodId> written, @Nullable EventHour below, boolean all);

  /** Moves files from where an earlier release kept them to their usual folders. */
  default List<CompactionResult.Part> relocate(Committer run) {
    return List.of();
  }

  /** Finishes a compaction that was interrupted. */
  void finish(Committer run, Entry.CompactionIntent begun);

  /** Returns true if {@link #compact} has left files for the next compaction. */
  default boolean hasPutOff() {
    return false;
  }

  /** Waits for what was asked of the server, and puts the outcome in the report. */
  default void await(RunReport report, CompactionResult requested, Duration timeout) {}
}
