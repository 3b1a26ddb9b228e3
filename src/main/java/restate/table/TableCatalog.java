package restate.table;

import java.util.Optional;
import java.util.function.Function;
import restate.model.TableName;
import restate.sql.ResultSink;
import restate.storage.Storage;

/** The place where tables are kept. All but {@link #open} work without a ledger. */
public interface TableCatalog {
  EventTable open(TableAccess access);

  /** Returns the hosts of the catalog's server, or empty if it is on this machine. */
  Optional<String> server();

  /** Does some work with a look into the table. Returns empty if there is no such table. */
  <R> Optional<R> survey(TableName name, Function<TableSurvey, R> work);

  /** Tries the direct route, once. Returns why it would not work, or empty if it would. */
  Optional<String> whyNotDirect(TableName name, Storage storage);

  /** Runs a user's statement. */
  default void query(String sql, ResultSink sink) {
    throw SqlEngine.missingFor("query");
  }

  /** Cancels the running change from another thread, and prevents any other from starting. */
  default void cancel() {}

  default Optional<StoredTable> describe(TableName name) {
    return survey(name, TableSurvey::description);
  }
}
