package restate.table.iceberg.catalog;

import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Catalog;

/** Opens an Iceberg catalog, whose tables reach their files through a {@link StorageFileIO}. */
public interface CatalogConnector {
  Catalog connect();

  /** Returns the hosts of the catalog's server, or empty if it is on this machine. */
  Optional<String> server();

  /** Returns true if the catalog has never been opened, so that a look must not create it. */
  boolean isKnownEmpty();

  /** Returns the catalog's name, if that has to be looked up and one try finds it. */
  default Optional<String> foundName() {
    return Optional.empty();
  }

  /** Starts in the background on what the first connection will need. */
  default void preload() {}

  /** Creates what the catalog needs to hold its first table. Looking at it creates nothing. */
  default void install() {}

  /** Makes a call to the catalog that is safe to repeat, and may repeat it during an outage. */
  default <T> T ask(Supplier<T> call) {
    return call.get();
  }

  /** Makes a call to the catalog once. If it fails, it may still take effect later. */
  default void send(Runnable call) {
    call.run();
  }

  /** Prevents any further call from starting. An interrupt ends the wait for the running one. */
  default void cancel() {}
}
