package restate.simulation;

import com.google.common.reflect.Reflection;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Properties;

/**
 * A JDBC driver for {@code jdbc:simulated:NAME}, which is an H2 database in memory. Each statement
 * is a step of the process that sends it, and may fail, or lose its reply.
 */
public final class UnreliableDriver extends org.h2.Driver {
  static final String PREFIX = "jdbc:simulated:";

  @Override
  public boolean acceptsURL(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    return acceptsURL(url) ? wrap(Connection.class, direct(url), SimulatedProcess.current()) : null;
  }

  /** A process that is paused may hold a lock, and real time must not pass in waiting for it. */
  static Connection direct(String url) throws SQLException {
    return new org.h2.Driver()
        .connect(
            "jdbc:h2:mem:" + url.substring(PREFIX.length()) + ";LOCK_TIMEOUT=1;TRACE_LEVEL_FILE=0",
            new Properties());
  }

  private static <T> T wrap(Class<T> type, T target, SimulatedProcess process) {
    return Reflection.newProxy(
        type,
        (proxy, method, args) -> {
          boolean travels = method.getName().matches("execute.*|commit");
          if (travels) {
            travel(process);
          }
          try {
            Object result = method.invoke(target, args);
            if (travels) {
              travel(process);
            }
            return result instanceof PreparedStatement statement
                ? wrap(PreparedStatement.class, statement, process)
                : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  /** A worker thread's call takes no time, because only a process's own thread can be paused. */
  private static void travel(SimulatedProcess process) throws SQLException {
    if (SimulatedProcess.current() == null) {
      return;
    }
    process.step();
    process.sleep(Duration.ofMillis(50));
    if (process.meetsFault(0.1)) {
      process.log("loses the serving database");
      throw new SQLException("The connection broke.", "08006");
    }
  }
}
