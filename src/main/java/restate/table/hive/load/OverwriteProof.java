package restate.table.hive.load;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.storage.Location;
import restate.table.PeriodReplacement;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.RowSource;
import restate.table.hive.sql.TableQueries;

/**
 * Proves that Hive has written the staged rows, in cases where counting the table cannot. If Hive
 * reads staging as empty, it reports success and leaves the old rows. When only values were
 * corrected, those old rows have the expected counts.
 */
record OverwriteProof(
    Ledger ledger, HiveTable table, Location stagingFolder, List<PeriodReplacement> replacements) {
  /**
   * Accepts the number of rows that the statements report as proof. If it is too low, as it always
   * is on Hive 3, the periods that are in doubt are compared with staging row by row.
   */
  void check(RowSource staged, long written) {
    long sent =
        replacements.stream()
            .flatMap(one -> one.after().values().stream())
            .mapToLong(Long::longValue)
            .sum();
    List<PeriodReplacement> inDoubt = replacements.stream().filter(this::mayHaveOldRows).toList();
    if (written >= sent || inDoubt.isEmpty()) {
      return;
    }

    List<TableQueries.RowDifference> differences =
        table
            .queries()
            .compare(
                table.sql().within(PeriodReplacement.touched(inDoubt)),
                staged,
                PeriodReplacement.periods(inDoubt),
                Optional.ofNullable(ledger.cutoffs().table()));
    if (!differences.isEmpty()) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "Hive reported success, and the rows of "
              + Wording.some(differences.stream().map(TableQueries.RowDifference::period).toList())
              + " are not those that were sent: it has not read the staged files.\nSee that nothing removes files from "
              + stagingFolder
              + ", and that no folder in that path starts with . or _. Then run the command again.");
    }
  }

  /** Returns whether old rows could pass the count. A straggler changes no row that was there. */
  private boolean mayHaveOldRows(PeriodReplacement one) {
    if (one.version().kind() == Version.Kind.STRAGGLER && one.version().onlyAddsRows()) {
      return false;
    }
    // The last of these is the change that is being made.
    boolean interrupted = ledger.period(one.period()).unfinished().size() > 1;
    return table.layout().rewrittenInPlace(one).stream()
        .anyMatch(
            partition ->
                interrupted
                    || Objects.equals(one.before().get(partition), one.after().get(partition)));
  }
}
