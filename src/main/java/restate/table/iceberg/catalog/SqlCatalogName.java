package restate.table.iceberg.catalog;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import restate.config.CatalogSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.TableName;

/**
 * Finds which of a database's catalogs is meant, where the configuration names none. Each engine
 * files its tables under a name of its user's choice, and sees no others. A fixed name would thus
 * put a second table beside the one that the user means.
 */
final class SqlCatalogName {
  private static final String WITH_TABLE =
      "SELECT catalog_name FROM iceberg_tables WHERE table_namespace = ? AND table_name = ?";
  private static final String ALL =
      "SELECT catalog_name FROM iceberg_tables"
          + " UNION SELECT catalog_name FROM iceberg_namespace_properties";

  private SqlCatalogName() {}

  /** Returns the catalog that has the table, or else the only one, or else the usual name. */
  static String find(Connection database, CatalogSettings settings, TableName table)
      throws SQLException {
    List<String> holders = names(database, WITH_TABLE, table.database(), table.table());
    if (holders.size() > 1 && !holders.contains(settings.name())) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Several catalogs in the database have "
              + table
              + ": "
              + Wording.some(holders.stream().sorted().map(Wording::printable).toList())
              + ".\nSet iceberg.catalog.name to one of them.");
    }
    List<String> candidates = holders.isEmpty() ? names(database, ALL) : holders;
    return candidates.size() == 1 ? candidates.get(0) : settings.name();
  }

  private static List<String> names(Connection database, String sql, String... values)
      throws SQLException {
    try (PreparedStatement statement = database.prepareStatement(sql)) {
      for (int at = 0; at < values.length; at++) {
        statement.setString(at + 1, values[at]);
      }
      List<String> names = new ArrayList<>();
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          names.add(rows.getString(1));
        }
      }
      return names;
    }
  }
}
