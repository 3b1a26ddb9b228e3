package restate.extension.export;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Optional;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.DerivedTable;
import restate.ledger.Ledger;
import restate.ledger.LedgerPosition;
import restate.report.Progress;

/**
 * Brings one serving table to the rollup's last run, in one transaction of its database. The
 * database's own mark says what it has, so a run that is killed on either side of the commit, or
 * repeated, sends nothing twice.
 */
record ExportSync(Run run, DerivedTable rollup, Task task, ServingDatabase database) {
  private static final RangeSet<Instant> ALL_TIMES = ImmutableRangeSet.of(Range.all());

  /** How much to compare, and what to overwrite. */
  enum Task {
    /** Compare the times that have changed since the database's mark. */
    FOLLOW,

    /** Compare every row, also of a table that restate has not filled. */
    REPAIR,

    /** Repair, even if another ledger has filled the table. */
    TAKE_OVER
  }

  ExportResult perform() throws SQLException, IOException {
    try {
      return attempt();
    } catch (SQLException e) {
      if (database.dialect() != SqlDialect.POSTGRESQL
          || run.report().isDryRun()
          || !new PostgresKey(database, rollup.key()).mend(e)) {
        throw e;
      }
      run.checkLock();
      database.connection().commit();
      return perform();
    }
  }

  private ExportResult attempt() throws SQLException, IOException {
    RunTable runs = new RunTable(database);
    Optional<ServingTable> found = ServingTable.find(database, rollup);
    Optional<RunTable.Mark> mark = found.isPresent() ? runs.read() : Optional.empty();
    RangeSet<Instant> times =
        found.isEmpty() || found.get().isEmptyAt(ALL_TIMES) ? ALL_TIMES : timesToCompare(mark);
    if (run.report().isDryRun()) {
      return plan(found, times);
    }
    run.checkLock();
    runs.create();
    if (found.isEmpty()) {
      runs.forget();
    }
    ServingTable table = found.isPresent() ? found.get() : ServingTable.create(database, rollup);
    RollupLines wanted = new RollupLines(rollup, run.table(), table, times);
    step(Progress.Step.READ);
    ExportResult result =
        database.dialect() == SqlDialect.POSTGRESQL && !times.isEmpty() && table.isEmptyAt(times)
            ? fill(wanted, mark)
            : mend(wanted, mark);
    if (found.isEmpty() && database.dialect() == SqlDialect.POSTGRESQL) {
      new PostgresKey(database, rollup.key()).add();
    }
    step(Progress.Step.COMMIT);
    // The rollup changes only under the lock, so what was read is one run's.
    run.checkLock();
    database.connection().commit();
    step(Progress.Step.COMMIT);
    return result;
  }

  /** With no row to compare or delete, the rollup's rows go to the database as they are read. */
  private ExportResult fill(RollupLines wanted, Optional<RunTable.Mark> mark)
      throws SQLException, IOException {
    advance(mark);
    return result(
        0, new CopyWriter(wanted.table()).stream(wanted).orElseThrow(ExportSync::notKept));
  }

  private ExportResult mend(RollupLines wanted, Optional<RunTable.Mark> mark)
      throws SQLException, IOException {
    try (RowDifference difference = new RowDifference(wanted)) {
      difference.find();
      if (!difference.isEmpty()
          || !mark.filter(this::isOwn).map(RunTable.Mark::run).equals(Optional.of(rollup.run()))) {
        advance(mark);
        boolean kept =
            database.dialect() == SqlDialect.POSTGRESQL
                ? new CopyWriter(wanted.table()).apply(difference)
                : new BatchWriter(wanted.table()).apply(difference);
        if (!kept) {
          throw notKept();
        }
      }
      return result(difference.stale().size(), difference.missing().size());
    }
  }

  private void advance(Optional<RunTable.Mark> mark) throws SQLException {
    step(Progress.Step.INTENT);
    run.checkLock();
    Ledger ledger = run.ledger();
    String position = ledger.position(run.platform().clock().instant()).toString();
    RunTable.Mark next =
        new RunTable.Mark(rollup.name(), rollup.run(), ledger.id().orElseThrow(), position);
    new RunTable(database).advance(mark, next);
  }

  private static Failure notKept() {
    return new Failure(
        ErrorCode.EXPORT_FAILED,
        "The table did not keep exactly the rows that were sent, so none was committed. Check that nothing else writes to it, that it has no trigger, and that its keys tell upper from lower case.");
  }

  private ExportResult plan(Optional<ServingTable> table, RangeSet<Instant> times)
      throws SQLException, IOException {
    if (table.isEmpty()) {
      run.report().note("Would create " + database.settings().target() + ", and fill it.");
      return result(0, 0);
    }
    try (RowDifference difference =
        new RowDifference(new RollupLines(rollup, run.table(), table.get(), times))) {
      difference.find();
      return result(difference.stale().size(), difference.missing().size());
    }
  }

  /** Fails if the table's rows are not this ledger's to overwrite. */
  private RangeSet<Instant> timesToCompare(Optional<RunTable.Mark> mark) {
    if (task != Task.TAKE_OVER
        && mark.filter(other -> !run.ledger().id().equals(Optional.of(other.ledger())))
            .isPresent()) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          "Another table's ledger exports to it.\nChoose another export.table. If that export has ended for good: restate export sync --take-over");
    }
    if (task != Task.FOLLOW) {
      return ALL_TIMES;
    }
    if (mark.filter(this::isOwn).isEmpty()) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          mark.map(this::describe).orElse("It has rows that restate did not write.")
              + "\nTo replace its rows with the rollup's: restate export sync");
    }
    return rollup.changedSince(LedgerPosition.parse(mark.orElseThrow().position()).entry());
  }

  private String describe(RunTable.Mark other) {
    return other.rollup().equals(rollup.name())
        ? "It shows run " + other.run() + " of a newer copy of this ledger."
        : "It has the rows of rollup " + Wording.printable(other.rollup()) + ".";
  }

  private boolean isOwn(RunTable.Mark mark) {
    return run.ledger().id().equals(Optional.of(mark.ledger()))
        && mark.rollup().equals(rollup.name())
        && run.ledger().holds(LedgerPosition.parse(mark.position()));
  }

  private ExportResult result(long deleted, long inserted) {
    return new ExportResult(
        rollup.name(), database.settings().target(), rollup.run(), deleted, inserted);
  }

  private void step(Progress.Step step) {
    run.progress().step(step, "export of " + rollup.name());
  }
}
