package restate.hive;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.hive.jdbc.HiveConnection;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** One connection. A statement is sent once: after a failure it is never sent again from here. */
public final class HiveSession implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HiveSession.class);
  private static final String CANCELLED_STATE = "01000";

  private final HiveConnection connection;
  private final Duration timeout;
  private final BooleanSupplier cancelled;
  private final List<String> declined = new ArrayList<>();
  private volatile @Nullable Statement running;

  /** Takes the rows of a statement that has any. */
  public interface ResultReader {
    void read(ResultSet rows) throws SQLException;
  }

  private interface Outcome {
    long take(Statement executed, boolean hasResult) throws SQLException;
  }

  HiveSession(HiveConnection connection, Duration timeout, BooleanSupplier cancelled) {
    this.connection = connection;
    this.timeout = timeout;
    this.cancelled = cancelled;
  }

  /** Fails with {@link ErrorCode#OUTCOME_UNKNOWN} if the statement may still be running. */
  public void execute(String sql) {
    run(sql, rows -> {});
  }

  /** The same, and answers how many rows the server says it wrote. Hive 3 always says 0. */
  public long update(String sql) {
    return send(sql, (statement, hasResult) -> Math.max(statement.getUpdateCount(), 0));
  }

  /** The result as text, with an empty string for null. */
  public List<List<String>> rows(String sql) {
    List<List<String>> found = new ArrayList<>();
    run(
        sql,
        rows -> {
          int width = rows.getMetaData().getColumnCount();
          while (rows.next()) {
            List<String> row = new ArrayList<>();
            for (int column = 1; column <= width; column++) {
              row.add(Objects.requireNonNullElse(rows.getString(column), ""));
            }
            found.add(row);
          }
        });
    return found;
  }

  /** The one value of a query that counts. */
  public long number(String sql) {
    return Long.parseLong(rows(sql).get(0).get(0));
  }

  /** The server's value for a key; empty if it has none or will not tell. */
  Optional<String> setting(String key) {
    try {
      return rows(Template.named("hive/set").with("setting", key).render()).stream()
          .map(row -> row.get(0))
          .filter(line -> line.startsWith(key + "="))
          .map(line -> line.substring(key.length() + 1))
          .findFirst();
    } catch (Failure e) {
      rethrowUnlessAnswered(e);
      return Optional.empty();
    }
  }

  /** Whether this connection's statements wait for one another's locks, on external tables too. */
  public boolean takesLocks() {
    return isOn("hive.txn.ext.locking.enabled")
        && isOn("hive.support.concurrency")
        && setting("hive.txn.manager").filter(name -> name.endsWith(".DbTxnManager")).isPresent();
  }

  /** Whether it can use transactional tables. A server that will not tell is taken to. */
  public boolean hasTransactions() {
    return setting("hive.support.concurrency").map("true"::equalsIgnoreCase).orElse(true)
        && setting("hive.txn.manager").map(name -> !name.endsWith(".DummyTxnManager")).orElse(true);
  }

  public boolean isOn(String key) {
    return setting(key).filter("true"::equalsIgnoreCase).isPresent();
  }

  public String version() {
    try {
      return connection.getMetaData().getDatabaseProductVersion();
    } catch (SQLException e) {
      throw failure("the request for its version", e);
    }
  }

  /** The settings that the server knows and would not let this connection change. */
  public List<String> declined() {
    return List.copyOf(declined);
  }

  public Duration timeout() {
    return timeout;
  }

  public SessionKeys keys() {
    return new SessionKeys(connection);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("The connection did not close cleanly", e);
    }
  }

  /** Sends a SET that the server is free to refuse. */
  public void offer(String set) {
    try {
      execute(set);
    } catch (Failure e) {
      rethrowUnlessAnswered(e);
      LOG.debug("Declined: {}", e.getMessage());
      if (!e.getMessage().contains("does not exist")) {
        declined.add(set.substring("SET ".length(), set.indexOf('=')));
      }
    }
  }

  void require(String key, String value) {
    try {
      execute(Template.named("hive/set").with("setting", key + "=" + value).render());
    } catch (Failure e) {
      rethrowUnlessAnswered(e);
      throw new Failure(
          ErrorCode.CONFIG,
          "Hive refuses " + key + ": " + Failure.reason(e) + "\nTake it out of hive.settings.",
          e);
    }
  }

  public void run(String sql, ResultReader reader) {
    send(
        sql,
        (statement, hasResult) -> {
          if (hasResult) {
            try (ResultSet rows = statement.getResultSet()) {
              reader.read(rows);
            }
          }
          return 0;
        });
  }

  @CanIgnoreReturnValue
  private long send(String sql, Outcome outcome) {
    LOG.debug("{}", sql);
    try (Statement statement = connection.createStatement()) {
      running = statement;
      if (cancelled.getAsBoolean()) {
        throw new SQLException("Cancelled", CANCELLED_STATE);
      }
      statement.setQueryTimeout(Math.toIntExact(timeout.toSeconds()));
      return outcome.take(statement, statement.execute(sql));
    } catch (SQLException e) {
      throw failure(Wording.quoted(sql.strip().lines().findFirst().orElse("")), e);
    } finally {
      running = null;
    }
  }

  void cancel() {
    Statement statement = running;
    if (statement != null) {
      try {
        statement.cancel();
      } catch (SQLException | RuntimeException e) {
        LOG.debug("The statement could not be cancelled", e);
      }
    }
  }

  /** The error that the server gave, if the failure is one. */
  public static Optional<SQLException> answer(Failure failure) {
    return failure.code() == ErrorCode.HIVE_FAILED && failure.getCause() instanceof SQLException e
        ? Optional.of(e)
        : Optional.empty();
  }

  private static void rethrowUnlessAnswered(Failure failure) {
    if (answer(failure).isEmpty()) {
      throw failure;
    }
  }

  private Failure failure(String what, SQLException e) {
    if (cancelled.getAsBoolean()) {
      return new Failure(
          ErrorCode.INTERRUPTED,
          "Stopped during " + what + ". Run the command again to finish.",
          e);
    }
    if (e instanceof SQLTimeoutException || CANCELLED_STATE.equals(e.getSQLState())) {
      return new Failure(
          ErrorCode.OUTCOME_UNKNOWN,
          "Hive cancelled "
              + what
              + ": "
              + e.getMessage()
              + ".\nRun the command again, with a longer hive.timeout if the time ran out.",
          e);
    }
    // The SQL state is no guide: Hive gives 08S01, a broken link, for failed statements too.
    if (Throwables.getCausalChain(e).stream().anyMatch(TException.class::isInstance)
        || String.valueOf(e.getMessage()).matches("(?s).*Invalid (Session|Operation)Handle.*")) {
      return new Failure(
          ErrorCode.OUTCOME_UNKNOWN,
          "The connection to Hive broke during "
              + what
              + ": "
              + Failure.reason(e)
              + "\nIts outcome is unknown. Running the same command again is safe.",
          e);
    }
    return new Failure(ErrorCode.HIVE_FAILED, "Hive failed on " + what + ": " + gist(e), e);
  }

  /** A failed job comes with pages of stack traces. Their first line and last cause say it all. */
  private static String gist(SQLException e) {
    List<String> lines = String.valueOf(e.getMessage()).lines().toList();
    return Stream.concat(
            lines.stream().limit(1),
            Lists.reverse(lines).stream().filter(line -> line.startsWith("Caused by:")).limit(1))
        .map(line -> Wording.printable(Ascii.truncate(line, 600, "...")))
        .collect(joining("\n"));
  }
}
