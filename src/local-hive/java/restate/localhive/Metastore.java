package restate.localhive;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.apache.derby.tools.ij;

/** Creates the metastore's Derby database, and updates its paths if the folder has moved. */
final class Metastore {
  /** The table and column of every location that the metastore stores. */
  private static final List<List<String>> LOCATIONS =
      List.of(
          List.of("SDS", "LOCATION"),
          List.of("DBS", "DB_LOCATION_URI"),
          List.of("DBS", "DB_MANAGED_LOCATION_URI"),
          List.of("CTLGS", "LOCATION_URI"));

  private Metastore() {}

  static void prepare(Path home) throws IOException, SQLException {
    if (!Files.isDirectory(home.resolve("metastore"))) {
      create(home);
    }
    Path record = home.resolve("location");
    String previous = Files.exists(record) ? Files.readString(record) : home.toString();
    if (!previous.equals(home.toString())) {
      relocate("file:" + previous + "/", "file:" + home + "/");
    }
    Path draft = Files.writeString(home.resolve("location.tmp"), home.toString());
    Files.move(draft, record, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Creates the database under a temporary name, so that a kill cannot leave half a schema. */
  private static void create(Path home) throws IOException, SQLException {
    Leftovers.delete(home.resolve("metastore.tmp"));
    try (Connection derby = DriverManager.getConnection("jdbc:derby:metastore.tmp;create=true");
        InputStream schema = Metastore.class.getResourceAsStream("/hive-schema-4.0.0.derby.sql")) {
      derby.setAutoCommit(false);
      ij.runScript(derby, schema, "UTF-8", OutputStream.nullOutputStream(), "UTF-8");
      derby.commit();
    }
    try {
      DriverManager.getConnection("jdbc:derby:metastore.tmp;shutdown=true").close();
    } catch (SQLException e) {
      // Derby reports a clean shutdown as this exception.
      if (!"08006".equals(e.getSQLState())) {
        throw e;
      }
    }
    Files.move(home.resolve("metastore.tmp"), home.resolve("metastore"));
  }

  /** Rewrites Hive's absolute paths, which after a move or a copy still point to the old folder. */
  private static void relocate(String from, String to) throws SQLException {
    try (Connection derby = DriverManager.getConnection("jdbc:derby:metastore")) {
      derby.setAutoCommit(false);
      for (List<String> location : LOCATIONS) {
        String sql =
            String.format(
                Locale.ROOT,
                "UPDATE %1$s SET %2$s = CAST(? AS VARCHAR(2000)) || SUBSTR(%2$s, ?)"
                    + " WHERE LOCATE(?, %2$s) = 1",
                location.get(0),
                location.get(1));
        try (PreparedStatement update = derby.prepareStatement(sql)) {
          update.setString(1, to);
          update.setInt(2, from.length() + 1);
          update.setString(3, from);
          update.executeUpdate();
        }
      }
      derby.commit();
    }
  }
}
