package restate.table.iceberg.catalog;

import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.LoggerFactory;
import restate.config.CatalogSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.storage.Storage;
import restate.table.iceberg.metastore.MetastoreCatalogs;

/** Opens the catalog that the configuration names. */
public record ConfiguredConnector(
    CatalogSettings settings, Storage storage, Runnable kerberosLogin, CatalogCalls calls)
    implements CatalogConnector {
  @Override
  public Catalog connect() {
    try {
      return switch (settings.type()) {
        case JDBC -> SqlCatalog.connect(settings, storage);
        case REST -> RestConnection.connect(settings, storage);
        case HIVE -> metastore();
      };
    } catch (IllegalArgumentException e) {
      throw new Failure(
          ErrorCode.CONFIG,
          "Iceberg cannot use the settings in iceberg.catalog: " + CatalogErrors.reason(e) + ".",
          e);
    }
  }

  @Override
  public Optional<String> server() {
    return settings.server();
  }

  @Override
  public boolean isKnownEmpty() {
    return settings.sqliteFile().filter(Files::notExists).isPresent();
  }

  @Override
  public Optional<String> foundName() {
    if (settings.sought().isEmpty() || isKnownEmpty()) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          calls.once(
              () -> {
                try (SqlCatalog catalog = SqlCatalog.connect(settings, storage)) {
                  return catalog.name();
                }
              }));
    } catch (RuntimeException e) {
      Pause.checkInterrupted();
      LoggerFactory.getLogger(ConfiguredConnector.class)
          .debug("Cannot look up the catalog's name: {}", CatalogErrors.reason(e));
      return Optional.empty();
    }
  }

  @Override
  public void install() {
    if (settings.type() == CatalogSettings.Type.JDBC) {
      ask(withoutResult(() -> SqlCatalog.install(settings, storage)));
    }
  }

  @Override
  public <T> T ask(Supplier<T> call) {
    return calls.repeatedly(settings.properties(), call);
  }

  @Override
  public void send(Runnable call) {
    calls.once(withoutResult(call));
  }

  @Override
  public void cancel() {
    calls.cancel();
  }

  /** Begins the slow part of a first connection in the background, and contacts nothing. */
  @Override
  public void preload() {
    if (settings.sqliteFile().isPresent()) {
      SqlCatalog.preloadSqlite();
    }
  }

  private Catalog metastore() {
    Map<String, String> properties = settings.properties();
    Catalog catalog =
        MetastoreCatalogs.create(properties, new StorageFileIO(storage, properties), kerberosLogin);
    catalog.initialize(settings.name(), properties);
    return catalog;
  }

  private static Supplier<Boolean> withoutResult(Runnable call) {
    return () -> {
      call.run();
      return true;
    };
  }
}
