package restate.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Runs statements in DuckDB. The first argument is a file, which gets the seconds that they took
 * once DuckDB was open.
 */
public final class DuckDbSql {
  private DuckDbSql() {}

  public static void main(String[] args) throws SQLException, IOException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      long start = System.nanoTime();
      for (int i = 1; i < args.length; i++) {
        statement.execute(args[i]);
      }
      Files.writeString(Path.of(args[0]), Double.toString((System.nanoTime() - start) / 1e9));
    }
  }
}
