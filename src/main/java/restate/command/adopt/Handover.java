package restate.command.adopt;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.archive.landing.LandingScanner;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.Row;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.reconcile.RowArchiver;
import restate.rows.compare.RowHasher;
import restate.table.KeyCheck;
import restate.table.StoredTable;
import restate.table.TableDefinition;

/** Records the period from which restate takes a table on, once that is seen to be safe. */
record Handover(Run run, RowArchiver archiver, LandingScanner scanner, boolean forced) {
  private static final int FILES_SAMPLED = 3;
  private static final int ROWS_SAMPLED = 50;

  static Handover of(RunContext context, boolean forced) {
    return new Handover(
        context.run(), context.rowArchiver(), context.tableContext().landing(), forced);
  }

  /** Repeating it with the same period does nothing. */
  void beginAt(PeriodId first) {
    Ledger ledger = run.ledger();
    Optional<PeriodId> before = ledger.since();
    if (before.equals(Optional.of(first))) {
      return;
    }
    if (ledger.binding().isEmpty()
        && run.table().definition().stored().flatMap(StoredTable::owner).isPresent()) {
      throw new Failure(
          ErrorCode.USAGE,
          "The table has been loaded with a ledger that is gone, so --since could disown some of its periods.\nRebuild that ledger first: restate adopt");
    }
    PeriodId loaded = ledger.periods(Optional.empty()).lower(first);
    if (loaded != null) {
      throw new Failure(
          ErrorCode.USAGE,
          "The ledger has period "
              + loaded
              + ", so the periods before "
              + first
              + " cannot be another job's. Nothing was changed.\nSee the first of them: restate status");
    }
    if (before.filter(old -> first.compareTo(old) < 0).isPresent()) {
      object(
          "The table was adopted from "
              + before.get()
              + " on. If the other job has loaded any period from "
              + first
              + " up to that one, a load would double its rows.",
          "If it has not");
    }
    checkKeys();
    if (run.table().exists()) {
      checkNotLoaded(first);
    }
    run.record(new Entry.Since(first));
    String verb = run.report().isDryRun() ? "would be" : "are";
    run.report().note("The periods before " + first + " " + verb + " left to the other job.");
  }

  /** Checks, before a table is first claimed, that its rows are where restate would put them. */
  void checkKeys() {
    TableDefinition<?> table = run.table().definition();
    RowShape shape = table.schema().shape();
    if (table.stored().filter(found -> found.owner().isEmpty()).isPresent()) {
      KeyCheck.objection(table.survey(), shape.keys(), shape.eventTime())
          .ifPresent(
              fault ->
                  object(
                      fault + " restate would file new rows by " + shape.eventTime() + " in UTC.",
                      "Correct event-time or partition-by, or load into a new table. If the keys may change their meaning"));
    }
  }

  /** A job loads periods in order, so the first that restate would load shows any overlap. */
  private void checkNotLoaded(PeriodId first) {
    Ledger ledger = run.ledger();
    Landing landing = scanner.scanIfSet(ledger).orElse(null);
    PeriodId period = landing == null ? null : new TreeSet<>(landing.periods()).ceiling(first);
    if (landing == null || period == null || ledger.summary(period).isPresent()) {
      return;
    }
    List<LandingFile> files =
        landing.files(period).stream()
            .filter(file -> file.listed().size() > 0)
            .limit(FILES_SAMPLED)
            .toList();
    for (LandingFile file : files) {
      if (isInOthersRows(sample(period, file), first)) {
        object(
            "The table has the rows of "
                + Wording.printable(file.name())
                + " already, so the other job has loaded period "
                + period
                + ", and a load would double them.",
            "Stop that job, and give the first period that it has not loaded. If the feed truly repeats those rows");
        return;
      }
    }
  }

  /** Returns the first rows, or none of a file that cannot be read, which a load will refuse. */
  private List<Row> sample(PeriodId period, LandingFile file) {
    List<Row> rows = new ArrayList<>();
    RowSink keep =
        batch -> Iterables.addAll(rows, Iterables.limit(batch, ROWS_SAMPLED - rows.size()));
    try {
      archiver.recovery().read(period, archiver.files().unarchived(file), keep);
      return rows;
    } catch (Refusal unreadable) {
      return List.of();
    }
  }

  /** Compares the columns that the table has now, but for nested ones. */
  private boolean isInOthersRows(List<Row> sample, PeriodId first) {
    if (sample.isEmpty()) {
      return false;
    }
    RowShape stored = run.table().definition().storedShape();
    List<Column> plain =
        stored.columns().stream().filter(one -> one.type().parts().isEmpty()).toList();
    RowShape compared =
        new RowShape(plain, stored.eventTime(), stored.grain(), stored.keys(), stored.limits());
    RowHasher hasher = RowHasher.of(plain).toMicroseconds();
    Set<Long> missing = new HashSet<>();
    RowConversion conversion = new RowConversion(run.table().shape(), compared);
    hasher.into(missing::add).rows(conversion.arrange(RowBatch.of(sample)));
    int wanted = missing.size();
    RowSink found = hasher.into(missing::remove);
    run.table()
        .definition()
        .survey()
        .readAt(
            compared,
            Lists.transform(sample, Row::eventTime),
            period ->
                PeriodRange.allows(Optional.of(PeriodRange.from(first)), period)
                    ? own -> {}
                    : found);
    return 2 * missing.size() < wanted;
  }

  private void object(String fault, String remedy) {
    if (!forced) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          fault
              + " Nothing was changed.\n"
              + remedy
              + ", repeat the command with --force --reason TEXT");
    }
    run.report().warn(fault);
  }
}
