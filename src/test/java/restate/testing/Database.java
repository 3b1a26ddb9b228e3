package restate.testing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** A database server that a test has started, on loopback. */
public abstract class Database implements AutoCloseable {
  public static final String PASSWORD = "s3cret-of-the-tests";

  protected final int port = Ports.free();

  public abstract String url();

  /** Returns the value of a rollup's {@code export}. The password is in {@code $DB_PASSWORD}. */
  public String export(String table, String more) {
    return "{url: '"
        + url()
        + "', table: "
        + table
        + ", user: etl, password-env: DB_PASSWORD"
        + more
        + "}";
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url(), "etl", PASSWORD);
  }

  /** Runs a statement, and returns any rows with their values joined by bars. */
  @CanIgnoreReturnValue
  public List<String> sql(String sql) {
    return TestFiles.unchecked(
        () -> {
          List<String> found = new ArrayList<>();
          try (Connection connection = connect();
              Statement statement = connection.createStatement();
              ResultSet rows = statement.execute(sql) ? statement.getResultSet() : null) {
            while (rows != null && rows.next()) {
              StringJoiner row = new StringJoiner("|");
              for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                row.add(rows.getString(column));
              }
              found.add(row.toString());
            }
          }
          return found;
        });
  }

  protected boolean answers() {
    try (Connection connection = connect()) {
      return true;
    } catch (SQLException notYet) {
      return false;
    }
  }

  @Override
  public abstract void close();
}
