package restate.table.iceberg.catalog;

import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.jdbc.JdbcCatalog;
import restate.config.Address;
import restate.config.CatalogSettings;
import restate.storage.Storage;
import restate.table.iceberg.metastore.MetastoreCatalogs;

/** Opens the catalog that the configuration names. */
public record ConfiguredConnector(CatalogSettings settings, Storage storage, Runnable kerberosLogin)
    implements CatalogConnector {
  @Override
  public Catalog connect() {
    Map<String, String> properties = settings.properties();
    Catalog catalog =
        switch (settings.type()) {
          case JDBC -> jdbc();
          case REST -> RestCatalogs.create(storage);
          case HIVE ->
              MetastoreCatalogs.create(properties, new StorageFileIO(storage), kerberosLogin);
        };
    catalog.initialize(settings.name(), properties);
    return catalog;
  }

  @Override
  public Optional<String> server() {
    return settings.server();
  }

  @Override
  public boolean isKnownEmpty() {
    return settings.sqliteFile().filter(Files::notExists).isPresent();
  }

  private Catalog jdbc() {
    settings
        .sqliteFile()
        .ifPresent(file -> storage.open(Address.ofUri(file.toString()).parent()).makeFolder());
    return new JdbcCatalog(properties -> new StorageFileIO(storage), null, true);
  }
}
