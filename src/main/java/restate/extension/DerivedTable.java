package restate.extension;

import com.google.common.collect.RangeSet;
import java.time.Instant;
import java.util.List;
import restate.config.TableSettings;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.sql.ResultSink;
import restate.table.EventTable;

/**
 * A table of keyed rows that one extension computes, and that another may copy elsewhere. It is a
 * view of one state of the ledger.
 */
public interface DerivedTable {
  /** An extension that computes such tables. */
  interface Provider extends Extension {
    /** Returns the tables that it has built. It goes by the ledger alone. */
    List<DerivedTable> derivedTables(TableSettings table, Ledger ledger);
  }

  String name();

  /**
   * Returns the columns that identify a row. The first is a timestamp that is never null, to which
   * the times in the other methods refer.
   */
  List<Column> key();

  List<Column> values();

  /** Returns whether its rows can have values of this column of the event table. */
  default boolean canHold(String column) {
    return true;
  }

  /** Returns the last run whose changes the table includes. */
  long run();

  /** Returns false while the table is being changed, and so must not be read. */
  boolean isSettled();

  /** Returns times that cover every row which has changed since this ledger entry. */
  RangeSet<Instant> changedSince(long entry);

  /**
   * Passes on the rows at these times, with the key first. The times must be all times, or come
   * from {@link #changedSince}. Timestamps and dates are passed as text, as Hive spells them.
   */
  void read(EventTable events, RangeSet<Instant> times, ResultSink sink);
}
