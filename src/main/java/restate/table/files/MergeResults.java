package restate.table.files;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.report.RunReport;
import restate.table.CompactionResult.Part;
import restate.table.CompactionResult.State;

/** Adds up what becomes of the merges of each partition. A large partition has several. */
public final class MergeResults<P extends Comparable<P>> {
  private final RunReport report;
  private final Describer<P> describer;
  private final Map<P, Part> results = new TreeMap<>();
  private boolean hasFailures;

  /** Makes a partition's line of the report. */
  public interface Describer<P> {
    Part describe(P partition, State state, long before, @Nullable Long after);
  }

  public MergeResults(RunReport report, Describer<P> describer) {
    this.report = report;
    this.describer = describer;
  }

  /** Notes a merge that is made, or would be, and into how many files. */
  public void merged(Merge<P> merge, int filesLeft) {
    note(merge, report.isDryRun() ? State.PLANNED : State.DONE, filesLeft);
  }

  /** Reports a damaged file, which holds up no other merge. It throws any wider failure. */
  public void failed(Merge<P> merge, Failure failure) {
    if (!failure.code().affectsOneStep()) {
      throw failure;
    }
    hasFailures = true;
    report.stopped(failure);
    note(merge, State.FAILED, merge.files().size());
  }

  public boolean hasFailures() {
    return hasFailures;
  }

  public List<Part> parts() {
    return List.copyOf(results.values());
  }

  private void note(Merge<P> merge, State state, int filesLeft) {
    Part earlier = results.get(merge.partition());
    long held =
        earlier == null ? merge.held() : Objects.requireNonNullElse(earlier.filesAfter(), 0L);
    results.put(
        merge.partition(),
        describer.describe(
            merge.partition(),
            earlier != null && earlier.state() == State.FAILED ? State.FAILED : state,
            merge.held(),
            report.isDryRun() ? null : held - merge.files().size() + filesLeft));
  }
}
