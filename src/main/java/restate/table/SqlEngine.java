package restate.table;

import java.util.List;
import java.util.Optional;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.sql.ResultSink;

/** Runs HiveQL on the table's server, for the features that cannot do without it. */
public interface SqlEngine {
  /** Returns the failure of a feature on a table that has no SQL engine. */
  static Failure missingFor(String feature) {
    return new Failure(
        ErrorCode.CONFIG,
        feature
            + " needs Hive, and this table is not in Hive.\nDo without it, and run SQL in another engine. To see how: restate status");
  }

  /** Fails if the settings alone show that the table has no SQL engine for this feature. */
  static void checkOffered(TableSettings table, String feature) {
    if (table.isIceberg()) {
      throw missingFor(feature);
    }
  }

  /** Runs a query, and returns its result as text, with an empty string for null. */
  List<List<String>> rows(String query);

  /** Runs a query that returns one number. */
  default long number(String query) {
    return Long.parseLong(rows(query).get(0).get(0));
  }

  /** Runs a query, and hands its result to the sink row by row, with typed values. */
  void stream(String query, ResultSink sink);

  /** Runs a statement that changes no table. Returns the server's error, if it gives one. */
  Optional<String> tryOut(String statement);

  /** Returns the server's value for a setting, or empty if it shows none. */
  Optional<String> setting(String key);

  /** Sends a statement that changes no rows, under the lock. A dry run only lists it. */
  void execute(String statement);

  /** Sends a statement on a scratch table of the caller's, with no lock and in a dry run too. */
  void executeOnScratch(String statement);

  /** Returns true if there is no server to ask, because it has never run and must not start. */
  boolean isOffline();

  SqlDatabase database();

  /** Returns the change that sends these statements, each of which must be idempotent. */
  TableChange newChange(List<String> statements);
}
