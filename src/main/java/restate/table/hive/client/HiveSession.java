package restate.table.hive.client;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.sql.ResultSink;
import restate.sql.Template;

/**
 * One connection to Hive. A statement is sent once, and never again after a failure.
 *
 * <p>A failure with {@link ErrorCode#HIVE_FAILED} means that the statement is over. After {@link
 * ErrorCode#OUTCOME_UNKNOWN} it may have failed, have succeeded, or still be running.
 */
public interface HiveSession extends AutoCloseable {
  /** The most rows that a server sends at once, unless it is set up otherwise. */
  int ROWS_PER_FETCH = 10_000;

  /** Runs a statement, and returns how many rows the server says it wrote. Hive 3 always says 0. */
  @CanIgnoreReturnValue
  long execute(String sql);

  /** Runs a query, and returns its result as text, with an empty string for null. */
  List<List<String>> rows(String sql);

  /** Runs a statement, and hands any result to the sink row by row, with typed values. */
  void stream(String sql, ResultSink sink);

  String version();

  /** Returns the settings that the server knows and would not let this connection change. */
  List<String> declined();

  /** Returns the longest that one statement may run. */
  Duration timeout();

  /** Returns the server instance that this connection reached. A session lives on one only. */
  String instance();

  /** Returns this session's handle. It lets its holder act as this session, so it is a secret. */
  byte[] handle();

  /**
   * Ends another session, which cancels its statement and stops it from sending more. Returns
   * whether that session is now known to be gone from this instance.
   */
  boolean endSession(byte[] handle);

  @Override
  void close();

  /** Runs a query that returns one number. */
  default long number(String sql) {
    return Long.parseLong(rows(sql).get(0).get(0));
  }

  /** Returns the server's value for a setting, or empty if it has none or refuses to show it. */
  default Optional<String> setting(String key) {
    try {
      return rows(Template.named("hive/set").with("setting", key).render()).stream()
          .map(row -> row.get(0))
          .filter(line -> line.startsWith(key + "="))
          .map(line -> line.substring(key.length() + 1))
          .findFirst();
    } catch (Failure e) {
      if (serverError(e).isEmpty()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  default boolean isOn(String key) {
    return setting(key).filter("true"::equalsIgnoreCase).isPresent();
  }

  /** Returns whether statements wait for one another's locks, on external tables too. */
  default boolean takesLocks() {
    return isOn("hive.txn.ext.locking.enabled")
        && isOn("hive.support.concurrency")
        && setting("hive.txn.manager").filter(name -> name.endsWith(".DbTxnManager")).isPresent();
  }

  /** Sends a SET that the server may refuse, and returns the refusal if it does. */
  @CanIgnoreReturnValue
  default Optional<Failure> trySet(String statement) {
    try {
      execute(statement);
      return Optional.empty();
    } catch (Failure e) {
      if (serverError(e).isEmpty()) {
        throw e;
      }
      return Optional.of(e);
    }
  }

  /** Returns the error that the server gave, unless the failure has another cause. */
  static Optional<ServerError> serverError(Failure failure) {
    return failure.code() == ErrorCode.HIVE_FAILED && failure.getCause() instanceof SQLException e
        ? Optional.of(
            new ServerError(
                e.getErrorCode(), String.valueOf(e.getSQLState()), String.valueOf(e.getMessage())))
        : Optional.empty();
  }

  /** The server's answer to a statement that it refused, or that failed there. */
  record ServerError(int code, String sqlState, String message) {}
}
