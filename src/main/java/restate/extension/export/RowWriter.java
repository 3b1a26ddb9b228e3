package restate.extension.export;

import java.io.IOException;
import java.sql.SQLException;

/** Deletes and inserts rows, within the caller's transaction. */
sealed interface RowWriter permits CopyWriter, BatchWriter {

  static RowWriter of(ServingTable table) {
    return table.database().dialect() == SqlDialect.POSTGRESQL
        ? new CopyWriter(table)
        : new BatchWriter(table);
  }

  /** Removes the difference. Returns false if the table does not have the rollup's rows then. */
  boolean apply(RowDifference difference) throws SQLException, IOException;
}
