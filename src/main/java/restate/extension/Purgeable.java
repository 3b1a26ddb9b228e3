package restate.extension;

import java.util.List;
import restate.archive.privacy.FormerValues;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.model.ErasedValues;
import restate.model.TableName;
import restate.report.Remainder;
import restate.table.EventTable;

/** An extension that stores the table's values elsewhere, where they outlast the table's rows. */
public interface Purgeable extends Extension {
  /** The command that removes the clear values of masked and ignored fields. */
  String REMEDY = "restate reprocess --stale";

  /**
   * Takes erased values out of what it wrote and no longer follows, once its follower has purged
   * the rest. Returns where these values may still be, which makes the command exit 6.
   */
  List<Remainder> purgeErased(RunContext context, List<ErasedValues> erased);

  /** Catches up with the table, which is clean, and removes those of the values that it can. */
  void purgeClear(RunContext context, FormerValues values);

  /** Returns the places that still have these values. It changes nothing. */
  List<Discrepancy> findClear(
      TableContext context, Ledger ledger, EventTable table, FormerValues values);

  /** Returns the tables that it has ever filled in the event table's catalog. */
  default List<TableName> ownTables(TableSettings table, Ledger ledger) {
    return List.of();
  }
}
