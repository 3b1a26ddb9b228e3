package restate.extension.export;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import restate.archive.privacy.FormerValues;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.DerivedTable;
import restate.extension.Discrepancy;
import restate.extension.Purgeable;
import restate.ledger.Ledger;
import restate.table.EventTable;

/** The exports' part of {@code verify} and of {@code doctor}. It writes nothing. */
record ExportAudit(ExportSettings export, Optional<DerivedTable> rollup) {

  /** Compares every row of the serving table with the rollup. */
  Optional<Discrepancy> compare(Ledger ledger, EventTable events) {
    if (ExportStatus.of(export, rollup, ledger).behind()) {
      return Optional.of(discrepancy("is behind", "restate load"));
    }
    try {
      return rollup
          .flatMap(
              built ->
                  ServingDatabase.connectAnd(export, database -> fault(database, built, events)))
          .map(fault -> discrepancy(fault, "restate export sync"));
    } catch (Failure e) {
      if (e.code() != ErrorCode.TABLE_MISMATCH && e.code() != ErrorCode.EXPORT_FAILED) {
        throw e;
      }
      return Optional.of(
          discrepancy(
              "cannot be compared. " + e.getMessage().lines().findFirst().orElse(""),
              "put that right, and then: restate export sync"));
    }
  }

  /** Names the tables of former exports that may have these values, which no purge can reach. */
  static List<Discrepancy> formerWith(
      FormerValues values, Ledger ledger, List<ExportSettings> present) {
    return ExportLedger.former(ledger, present)
        .filter(
            last -> last.holds() == null || !Collections.disjoint(last.holds(), values.columns()))
        .map(
            last ->
                Discrepancy.of(
                    last.table()
                        + ", to which an earlier configuration exported, may have clear values",
                    "put that export back, or drop that table and run restate export forget "
                        + last.name()
                        + ", and then: "
                        + Purgeable.REMEDY))
        .toList();
  }

  /** Connects, and checks the table's columns if the rollup's are known. */
  String tryOut() {
    return ServingDatabase.connectAnd(
        export,
        database ->
            export.target()
                + (rollup.isPresent() && ServingTable.find(database, rollup.get()).isPresent()
                    ? " has the rollup's columns."
                    : " is yet to be filled, and its database answers."));
  }

  private static Optional<String> fault(
      ServingDatabase database, DerivedTable built, EventTable events)
      throws SQLException, IOException {
    Optional<ServingTable> table = ServingTable.find(database, built);
    if (table.isEmpty()) {
      return Optional.of("has lost its table");
    }
    try (RowDifference difference =
        new RowDifference(
            new RollupLines(built, events, table.get(), ImmutableRangeSet.of(Range.all())))) {
      difference.find();
      if (!difference.isEmpty()) {
        return Optional.of(
            "has "
                + Wording.count(difference.stale().size(), "row")
                + " that the rollup does not, and lacks "
                + Wording.number(difference.missing().size()));
      }
    }
    return new RunTable(database).read().filter(mark -> mark.run() == built.run()).isPresent()
        ? Optional.empty()
        : Optional.of("does not have run " + built.run() + " in " + RunTable.NAME);
  }

  private Discrepancy discrepancy(String fault, String remedy) {
    return Discrepancy.of(
        "The export of " + export.rollup() + " to " + export.target() + " " + fault, remedy);
  }
}
