package restate.table.hive.scan;

import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import restate.config.RouteName;
import restate.model.Column;
import restate.model.Partition;
import restate.model.RowSink;
import restate.storage.Location;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.TableSql;

/** Reads a table's rows from its ORC files where that is safe, and otherwise through the server. */
public final class TableReader {
  private TableReader() {}

  /** Does the work of {@link restate.table.TableScan#read}. */
  public static void read(
      HiveTable table,
      TableSql sql,
      Collection<String> periods,
      Function<Partition, RowSink> sinks) {
    List<Column> columns = sql.shape().columns();
    OrcPartitions.find(table, sql, periods, shared(table))
        .filter(files -> files.areStoredAs(columns))
        .ifPresentOrElse(
            files -> files.read(columns, sinks), () -> ServerRows.read(table, sql, periods, sinks));
  }

  /** The direct route writes in the table's own folder, wherever staging is. */
  private static Location shared(HiveTable table) {
    return table
        .location()
        .filter(any -> table.settings().route() == RouteName.DIRECT)
        .map(table::open)
        .orElseGet(table.access().folders()::staging);
  }
}
