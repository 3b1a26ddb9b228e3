package restate.engines;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import restate.testing.TestFiles;

/** Reads a table's Parquet files by their path, with no catalog. */
final class DuckDb {
  /** As JSON, DuckDB would round long decimals and escape bytes in a way of its own. */
  private static final String QUERY =
      """
      SELECT to_json(list(found))::varchar
      FROM (
        SELECT * REPLACE (money::varchar AS money, exact::varchar AS exact, base64(bytes) AS bytes)
        FROM read_parquet(?, hive_partitioning = true, hive_types_autocast = false)
      ) found
      """;

  private DuckDb() {}

  static JsonNode read(Path folder, String zone) {
    return TestFiles.unchecked(
        () -> {
          try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
              Statement settings = connection.createStatement()) {
            settings.execute("SET autoinstall_known_extensions = false");
            settings.execute("SET TimeZone = '" + zone + "'");
            try (PreparedStatement query = connection.prepareStatement(QUERY)) {
              query.setString(1, folder + "/**/*.parquet");
              ResultSet result = query.executeQuery();
              result.next();
              return Values.parse(result.getString(1));
            }
          }
        });
  }
}
