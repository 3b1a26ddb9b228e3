package restate.table.iceberg.catalog;

import com.google.common.base.Strings;
import java.io.File;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.sqlite.SQLiteJDBCLoader;
import restate.config.Address;
import restate.config.CatalogSettings;
import restate.error.Failure;
import restate.model.TableName;
import restate.storage.Storage;
import restate.storage.Workers;

/**
 * Iceberg's JDBC catalog, which creates nothing in its database until {@link #install} is called.
 * Until then it has no tables.
 */
final class SqlCatalog extends JdbcCatalog {
  /** PostgreSQL's driver would print a URL that it cannot parse, with its password. */
  private static final java.util.logging.Logger DRIVER_LOG =
      java.util.logging.Logger.getLogger("org.postgresql");

  private static final String SCHEMA_VERSION = "jdbc.schema-version";
  private static final String CREATES_TABLES = "jdbc.init-catalog-tables";

  /** SQLite's driver does not create the folder into which it unpacks its library. */
  private static void makeFolderForSqlite() {
    Optional.ofNullable(System.getProperty("org.sqlite.tmpdir"))
        .ifPresent(folder -> new File(folder).mkdirs());
  }

  private SqlCatalog(Storage storage, JdbcClientPool connections, boolean installs) {
    super(properties -> new StorageFileIO(storage, properties), any -> connections, installs);
  }

  static SqlCatalog connect(CatalogSettings settings, Storage storage) {
    Map<String, String> properties = properties(settings);
    properties.keySet().removeAll(Set.of(SCHEMA_VERSION, CREATES_TABLES));
    return open(settings, properties, storage, false);
  }

  /** Creates the catalog's own tables, and a SQLite file, unless they exist. */
  static void install(CatalogSettings settings, Storage storage) {
    settings
        .sqliteFile()
        .ifPresent(file -> storage.open(Address.ofUri(file.toString()).parent()).makeFolder());
    open(settings, properties(settings), storage, true).close();
  }

  /** Loads SQLite's native library on another thread, which takes as long as opening the ledger. */
  static void preloadSqlite() {
    makeFolderForSqlite();
    // A failure shows again when the catalog is opened.
    Workers.pool().execute(new FutureTask<>(SQLiteJDBCLoader::initialize));
  }

  @Override
  public Table loadTable(TableIdentifier identifier) {
    try {
      return super.loadTable(identifier);
    } catch (UncheckedSQLException e) {
      if (e.getCause() instanceof SQLException cause && isNotInstalled(cause)) {
        throw new NoSuchTableException(e, "The catalog has no tables");
      }
      throw e;
    }
  }

  private static SqlCatalog open(
      CatalogSettings settings, Map<String, String> properties, Storage storage, boolean installs) {
    DRIVER_LOG.setLevel(java.util.logging.Level.OFF);
    makeFolderForSqlite();
    JdbcClientPool connections = new SqlConnections(properties.getOrDefault("uri", ""), properties);
    SqlCatalog catalog = new SqlCatalog(storage, connections, installs);
    try {
      catalog.initialize(
          settings
              .sought()
              .map(table -> findName(connections, settings, table))
              .orElse(settings.name()),
          properties);
      return catalog;
    } catch (RuntimeException e) {
      connections.close();
      throw e;
    }
  }

  private static String findName(
      JdbcClientPool connections, CatalogSettings settings, TableName table) {
    try {
      return connections.run(database -> SqlCatalogName.find(database, settings, table));
    } catch (SQLException e) {
      if (isNotInstalled(e)) {
        return settings.name();
      }
      throw new UncheckedSQLException(e, "Cannot list the database's catalogs");
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    }
  }

  private static Map<String, String> properties(CatalogSettings settings) {
    Map<String, String> properties = new HashMap<>(settings.properties());
    String uri = properties.getOrDefault("uri", "");
    if (uri.startsWith("jdbc:sqlite:") && !uri.contains("busy_timeout=")) {
      properties.putIfAbsent("jdbc.busy_timeout", "" + CatalogCalls.SILENCE_LIMIT.toMillis());
    } else if (uri.startsWith("jdbc:postgresql:")) {
      properties.putIfAbsent("jdbc.connectTimeout", "" + CatalogCalls.CONNECT_LIMIT.toSeconds());
      properties.putIfAbsent("jdbc.socketTimeout", "" + CatalogCalls.SILENCE_LIMIT.toSeconds());
      properties.putIfAbsent("jdbc.ApplicationName", "restate");
    }
    return properties;
  }

  private static boolean isNotInstalled(SQLException cause) {
    return Strings.nullToEmpty(cause.getSQLState()).matches("42P01|42S02")
        || Strings.nullToEmpty(cause.getMessage()).contains("no such table: iceberg_");
  }
}
