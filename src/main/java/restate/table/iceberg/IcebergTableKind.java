package restate.table.iceberg;

import restate.config.Configuration;
import restate.storage.HadoopStorage;
import restate.storage.Login;
import restate.table.TableCatalog;
import restate.table.TableKind;
import restate.table.iceberg.catalog.CatalogCalls;
import restate.table.iceberg.catalog.ConfiguredConnector;

/** Tables in an Iceberg catalog, for which no HiveServer2 is needed. */
public final class IcebergTableKind implements TableKind {
  private final CatalogCalls calls = new CatalogCalls();

  @Override
  public boolean serves(Configuration configuration) {
    return configuration.icebergCatalog().isPresent();
  }

  @Override
  public TableCatalog catalog(Configuration configuration, Login login) {
    ConfiguredConnector connector =
        new ConfiguredConnector(
            configuration.icebergCatalog().orElseThrow(),
            new HadoopStorage(login::ensure),
            login::ensureKerberos,
            calls);
    return new IcebergCatalog(connector);
  }
}
