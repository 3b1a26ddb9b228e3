package restate.extension;

import java.util.List;
import restate.ledger.Ledger;
import restate.report.Checkup;
import restate.table.EventTable;

/** An extension that takes part in {@code verify} or {@code doctor}. It changes nothing. */
public interface Auditor extends Extension {
  /** Returns its findings for {@code verify}, which holds the lock. */
  default List<Discrepancy> audit(
      TableContext context, Ledger ledger, EventTable table, boolean deep) {
    return List.of();
  }

  /** Tries what it needs, and adds what it found to the checkup. A fault may be thrown. */
  default void diagnose(TableContext context, Ledger ledger, EventTable table, Checkup checkup) {}
}
