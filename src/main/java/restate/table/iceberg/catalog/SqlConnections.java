package restate.table.iceberg.catalog;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;
import org.apache.iceberg.util.PropertyUtil;

/**
 * Connects through the first driver that takes the URL. Iceberg would ask {@code DriverManager},
 * which first initializes every driver on the class path.
 */
final class SqlConnections extends JdbcClientPool {
  private final String url;
  private final Properties settings = new Properties();

  SqlConnections(String url, Map<String, String> properties) {
    super(url, properties);
    this.url = url;
    settings.putAll(PropertyUtil.propertiesWithPrefix(properties, "jdbc."));
  }

  @Override
  protected Connection newClient() {
    try {
      for (Driver driver : ServiceLoader.load(Driver.class)) {
        if (driver.acceptsURL(url)) {
          return driver.connect(url, settings);
        }
      }
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Failed to connect: %s", url);
    }
    return super.newClient();
  }
}
