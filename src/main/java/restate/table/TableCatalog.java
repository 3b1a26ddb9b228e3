package restate.table;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import restate.config.TableSettings;
import restate.model.RowShape;
import restate.model.TableName;
import restate.sql.ResultSink;
import restate.storage.Storage;

/** The place where tables are kept. All but {@link #open} work without a ledger. */
public interface TableCatalog {
  EventTable open(TableAccess access);

  /** Returns the word by which a user tells this catalog from one of another kind. */
  String kind();

  /** Returns the hosts of the catalog's server, or empty if it is on this machine. */
  Optional<String> server();

  /** Does some work with a look into the table. Returns empty if there is no such table. */
  <R> Optional<R> survey(TableName name, Function<TableSurvey, R> work);

  /** Tries the direct route, once. Returns why it would not work, or empty if it would. */
  Optional<String> whyNotDirect(TableName name, Storage storage);

  /** Adds, without connecting, the faults that this kind of table has with the settings. */
  default void check(TablePlan plan) {}

  /** Starts in the background on what the first connection will need. */
  default void preload() {}

  /** Returns, without connecting, how other engines open the table. */
  default List<EngineSnippet> snippets(TableSettings settings) {
    return List.of();
  }

  /**
   * Returns, without connecting, how rows of this shape are sorted into partitions, unless their
   * event hour says it all. It fails if no table of this catalog can have the shape.
   *
   * @param exists whether the table is known to exist
   */
  default Optional<PlannedKeys> plannedKeys(
      TableSettings settings, RowShape shape, boolean exists) {
    return shape.hasUsualKeys() ? Optional.empty() : Optional.of(PlannedKeys.of(shape));
  }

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
