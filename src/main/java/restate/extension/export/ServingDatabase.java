package restate.extension.export;

import com.google.common.base.Strings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Wording;
import restate.storage.TemporaryFiles;

/** One connection to a serving database. Whatever is not committed is undone when it closes. */
final class ServingDatabase implements AutoCloseable {
  /** The driver would log a URL that it cannot parse, password and all. */
  private static final java.util.logging.Logger DRIVER_LOG =
      java.util.logging.Logger.getLogger("org.postgresql");

  private static final Map<Path, ClassLoader> DRIVER_JARS = new ConcurrentHashMap<>();
  private static final int ROWS_PER_FETCH = 10_000;

  private final ExportSettings settings;
  private final Connection connection;
  private final DatabaseMetaData metaData;
  private final SqlDialect dialect;
  private final String quote;
  private final String schema;

  /** Work that needs the database. */
  interface Work<T> {
    T with(ServingDatabase database) throws SQLException, IOException;
  }

  private ServingDatabase(ExportSettings settings, Connection connection) throws SQLException {
    this.settings = settings;
    this.connection = connection;
    this.metaData = connection.getMetaData();
    this.dialect = SqlDialect.of(metaData);
    this.quote = metaData.getIdentifierQuoteString();
    // MySQL calls its schemas catalogs.
    String usual = dialect == SqlDialect.MYSQL ? connection.getCatalog() : connection.getSchema();
    this.schema = settings.schema().orElse(Strings.nullToEmpty(usual));
    connection.setAutoCommit(false);
    if (dialect != SqlDialect.STANDARD) {
      connection.setNetworkTimeout(
          Runnable::run, Math.toIntExact(settings.timeout().plusSeconds(10).toMillis()));
    }
  }

  /**
   * Connects, does the work and disconnects. Any error of the database becomes a {@link Failure}.
   */
  static <T> T connectAnd(ExportSettings settings, Work<T> work) {
    try (Connection connection = connect(settings);
        ServingDatabase database = new ServingDatabase(settings, connection)) {
      return work.with(database);
    } catch (SQLException e) {
      Pause.checkInterrupted();
      // These classes of SQLSTATE say that the table does not take a value, or a row.
      boolean misfit = Strings.nullToEmpty(e.getSQLState()).matches("2[23].*|54000");
      // The driver's exception is left out, since its text may quote the URL or a row.
      throw new Failure(
          misfit ? ErrorCode.TABLE_MISMATCH : ErrorCode.EXPORT_FAILED,
          "The database says: "
              + Wording.sentence(
                  Wording.printable(reason(e).replace(settings.url(), settings.server())))
              + (misfit
                  ? "\nAlter the table, or drop it to have it created, and then: restate export sync"
                  : ""));
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  ExportSettings settings() {
    return settings;
  }

  SqlDialect dialect() {
    return dialect;
  }

  Connection connection() {
    return connection;
  }

  /** Quotes a name, so that it stays exactly as it is written. */
  String name(String identifier) {
    return quote + identifier.replace(quote, quote + quote) + quote;
  }

  /** Returns the full name of a table in the export's schema. */
  String table(String table) {
    return (schema.isEmpty() ? "" : name(schema) + ".") + name(table);
  }

  /** Describes a table's columns. A table that is missing has none. */
  List<StoredColumn> describe(String table) throws SQLException {
    boolean byCatalog = dialect == SqlDialect.MYSQL;
    List<StoredColumn> columns = new ArrayList<>();
    try (ResultSet found =
        metaData.getColumns(
            byCatalog ? schema : null, byCatalog ? null : pattern(schema), pattern(table), "%")) {
      while (found.next()) {
        columns.add(StoredColumn.read(found, dialect));
      }
    }
    return columns;
  }

  /** Prepares a statement, with the export's timeout and the parameters set. */
  PreparedStatement prepare(String sql, List<?> parameters) throws SQLException {
    LoggerFactory.getLogger(ServingDatabase.class).debug("{}", sql);
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.setQueryTimeout(Math.toIntExact(settings.timeout().toSeconds()));
    statement.setFetchSize(ROWS_PER_FETCH);
    for (int at = 0; at < parameters.size(); at++) {
      statement.setObject(at + 1, parameters.get(at));
    }
    return statement;
  }

  /** Runs a statement, and returns how many rows it changed. */
  @CanIgnoreReturnValue
  long update(String sql, Object... parameters) throws SQLException {
    try (PreparedStatement statement = prepare(sql, List.of(parameters))) {
      return statement.executeUpdate();
    }
  }

  /** Some drivers commit when a connection closes, so the transaction is ended here. */
  @Override
  public void close() throws SQLException {
    connection.rollback();
  }

  private String pattern(String name) throws SQLException {
    String escape = metaData.getSearchStringEscape();
    return name.replace(escape, escape + escape)
        .replace("_", escape + "_")
        .replace("%", escape + "%");
  }

  private static String reason(SQLException e) {
    SQLException first = Objects.requireNonNullElse(e.getNextException(), e);
    return String.valueOf(first.getMessage()).strip().lines().findFirst().orElse("");
  }

  private static Connection connect(ExportSettings settings) throws SQLException {
    DRIVER_LOG.setLevel(java.util.logging.Level.OFF);
    Properties properties = new Properties();
    settings.user().ifPresent(user -> properties.put("user", user));
    settings.password().ifPresent(password -> properties.put("password", password.get()));
    if (settings.url().startsWith("jdbc:postgresql:")) {
      // Without this, a server that accepts the connection and stays silent is waited for forever.
      properties.put("loginTimeout", "" + Math.min(settings.timeout().toSeconds(), 30));
    }
    ClassLoader loader =
        settings
            .driver()
            .map(jar -> DRIVER_JARS.computeIfAbsent(jar, ServingDatabase::load))
            .orElse(ServingDatabase.class.getClassLoader());
    for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
      if (driver.acceptsURL(settings.url())) {
        return driver.connect(settings.url(), properties);
      }
    }
    throw new Failure(
        ErrorCode.CONFIG,
        "No JDBC driver accepts "
            + Wording.printable(settings.server())
            + ".\nCheck export.url. For another database than PostgreSQL, name its driver's jar in export.driver.");
  }

  /** The jar sees only the JDK, so its libraries cannot clash with restate's. */
  private static ClassLoader load(Path jar) {
    try {
      return new URLClassLoader(
          new URL[] {jar.toRealPath().toUri().toURL()}, ClassLoader.getPlatformClassLoader());
    } catch (IOException e) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Cannot read the driver: " + Failure.reason(e) + ". Correct export.driver.",
          e);
    }
  }
}
