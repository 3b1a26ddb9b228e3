package restate.extension.export;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.extension.DerivedTable;
import restate.ledger.Ledger;

/**
 * The status of a configured export, according to the ledger alone.
 *
 * @param run the last run that the table shows, or null before the first export
 */
record ExportStatus(String name, String table, boolean behind, @Nullable Long run) {

  static ExportStatus of(ExportSettings export, Optional<DerivedTable> rollup, Ledger ledger) {
    Optional<Long> sent = ExportLedger.lastSent(ledger, export);
    boolean behind =
        rollup
            .map(built -> !built.isSettled() || !sent.equals(Optional.of(built.run())))
            .orElseGet(() -> ledger.scans().hasVersionsAfter(0));
    return new ExportStatus(export.rollup(), export.target(), behind, sent.orElse(null));
  }

  String line() {
    return "Export "
        + name
        + " is "
        + (behind ? "behind" : "up to date")
        + (run == null ? "." : ": " + table + " shows run " + run + ".");
  }
}
