package restate.command.load;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.error.Refusal;
import restate.extension.RunContext;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.read.PeriodReader;
import restate.reconcile.ArchiveReplay;
import restate.rows.compare.RowFilter;
import restate.rows.compare.RowHasher;
import restate.rows.compare.RowSet;

/**
 * {@code reprocess --diff}: compares the rows that periods have with those that a dry run gives
 * them. Both sides are read twice: to find the rows that differ, and then to describe them.
 */
public final class RowDiff {
  private final Run run;
  private final Ledger before;
  private final PeriodFiles files;
  private final PeriodReader newRows;
  private final SortedMap<PeriodId, PeriodRequest> requests = new TreeMap<>();
  private boolean showsOldRows = true;

  private RowDiff(RunContext context) {
    this.run = context.run();
    this.before = context.tableContext().ledgers().open();
    this.files = context.files();
    this.newRows = context.reader();
    newRows.listen((request, version) -> requests.put(request.period(), request));
  }

  /** Does the work of a dry run, and adds the differences that it would make to the report. */
  public static void of(RunContext context, Consumer<RunContext> work) {
    RowDiff diff = new RowDiff(context);
    work.accept(context);
    Restatement.perform(context);
    diff.report();
  }

  private void report() {
    RowShape shape = run.table().shape();
    RowHasher hasher = RowHasher.byHour(shape);
    DiffSummary summary = new DiffSummary(shape);
    try (ArchiveReplay oldRows = new ArchiveReplay(run.table(), before, shape, run.progress());
        RowSet old = new RowSet();
        RowSet next = new RowSet()) {
      Map<PeriodId, Refusal> refused = read(oldRows, hasher.into(old), hasher.into(next));
      refused.forEach(
          (period, why) -> run.report().refused(period.digits(), before.rows(period), why));
      RowSet.Difference found = old.compare(next);
      if (!found.onlyHere().isEmpty() || !found.onlyThere().isEmpty()) {
        read(
            oldRows,
            RowFilter.at(found.onlyHere(), summary::addRemoved),
            RowFilter.at(found.onlyThere(), summary::addAdded));
      }
    }
    if (!showsOldRows) {
      run.report()
          .warn(
              "Removed rows are not shown, since they may hold fields that are now masked or ignored.");
    }
    run.report().clearPlan();
    run.report().detail(summary.result(showsOldRows));
  }

  /** Passes on all rows of both sides, always in the same order, and returns the refusals. */
  @CanIgnoreReturnValue
  private Map<PeriodId, Refusal> read(ArchiveReplay oldRows, RowSink old, RowSink next) {
    Map<PeriodId, Refusal> refused = new TreeMap<>();
    requests.forEach(
        (period, request) -> {
          try {
            Optional<Version> current = before.period(period).current();
            current.ifPresent(version -> readOld(version, oldRows, kept(old)));
            newRows.rows(request, kept(next));
          } catch (Refusal refusal) {
            refused.put(period, refusal);
          }
        });
    return refused;
  }

  private void readOld(Version old, ArchiveReplay oldRows, RowSink sink) {
    if (!old.canBeRebuilt() || files.archive().hasExpired(old, before.cutoffs())) {
      throw new Refusal(
          "The archive does not have its present rows, so they cannot be compared. For the counts, use --dry-run.");
    }
    List<String> hidden = run.table().readSpec().hiddenPaths();
    showsOldRows &=
        old.readSpecs().stream().allMatch(spec -> spec.hiddenPaths().containsAll(hidden));
    oldRows.reader().rows(oldRows.requestOf(old), sink);
  }

  private RowSink kept(RowSink sink) {
    return RowFilter.from(before.cutoffs().table(), sink);
  }
}
