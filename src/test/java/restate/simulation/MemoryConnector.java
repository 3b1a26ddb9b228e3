package restate.simulation;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;
import restate.table.iceberg.catalog.CatalogConnector;

/** Stands for a server whose Iceberg catalogs come from a supplier. */
record MemoryConnector(Supplier<Catalog> catalogs) implements CatalogConnector {
  @Override
  public Catalog connect() {
    return catalogs.get();
  }

  @Override
  public boolean isKnownEmpty() {
    return false;
  }

  @Override
  public Optional<String> server() {
    return Optional.of("memory");
  }
}
