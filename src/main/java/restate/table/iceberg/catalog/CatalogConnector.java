package restate.table.iceberg.catalog;

import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;

/** Opens an Iceberg catalog, whose tables reach their files through a {@link StorageFileIO}. */
public interface CatalogConnector {
  Catalog connect();

  /** Returns the hosts of the catalog's server, or empty if it is on this machine. */
  Optional<String> server();

  /** Returns true if the catalog has never been opened, so that a look must not create it. */
  boolean isKnownEmpty();
}
