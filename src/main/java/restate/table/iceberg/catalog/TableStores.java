package restate.table.iceberg.catalog;

import com.google.common.collect.Comparators;
import com.google.common.primitives.Longs;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.io.IOUtils;
import org.apache.iceberg.rest.credentials.Credential;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.storage.HadoopStorage;
import restate.storage.Location;
import restate.storage.Storage;

/**
 * The file systems of a table, or of a catalog whose tables share their settings. They are those
 * that the rest of restate uses, unless the catalog has settings for S3. Then they are this
 * object's own, and no cache has them.
 */
final class TableStores {
  /** How long temporary keys are taken to last if the catalog does not say. S3's least is 15. */
  private static final Duration ASSUMED_LIFE = Duration.ofMinutes(10);

  private static final Duration SHORTEST_USE = Duration.ofSeconds(1);

  private final Storage storage;

  /** The root of each store. Opening one reads Hadoop's settings, which takes a while. */
  private final Map<Store, Location> roots = new ConcurrentHashMap<>();

  private final Queue<Location> ownRoots = new ConcurrentLinkedQueue<>();
  private volatile Map<String, String> catalog = Map.of();
  private volatile StorageGrant grant = StorageGrant.NONE;
  private volatile Instant granted = Instant.MIN;

  /** A bucket has one file system for each prefix that has its own credential. */
  private record Store(Address root, Optional<String> prefix) {}

  TableStores(Storage storage) {
    this.storage = storage;
  }

  /** Sets the catalog's properties, before any file is opened. */
  void configure(Map<String, String> properties) {
    catalog = properties;
  }

  /** Has all further requests use these credentials, also those for files that are open. */
  void grant(StorageGrant newest) {
    grant = newest;
    granted = Clock.systemUTC().instant();
  }

  Location open(Address file) {
    Address root = new Address(file.scheme(), file.authority(), "/");
    Store store = new Store(root, grant.credentialFor(file).map(Credential::prefix));
    return roots
        .computeIfAbsent(store, any -> openRoot(root, file))
        .child(file.path().substring(1));
  }

  void close() {
    roots.clear();
    for (Location root; (root = ownRoots.poll()) != null; ) {
      IOUtils.closeStream(root.fileSystem());
    }
  }

  private Location openRoot(Address root, Address file) {
    Map<String, String> properties = grant.propertiesFor(file, catalog);
    S3Properties.checkSupported(file, properties);
    Map<String, String> options = S3Properties.options(properties);
    boolean hasKeys = properties.containsKey(S3Properties.KEY_ID);
    if (!S3Properties.serves(root) || (options.isEmpty() && !hasKeys)) {
      return storage.open(root);
    }
    Location own;
    if (hasKeys) {
      options.put("aws.credentials.provider", CatalogKeys.class.getName());
      own =
          CatalogKeys.supplying(
              () -> freshProperties(file), () -> HadoopStorage.openOwnBucket(root, options));
    } else {
      own = HadoopStorage.openOwnBucket(root, options);
    }
    ownRoots.add(own);
    return own;
  }

  /** Renews temporary keys once half of their time is over. */
  private synchronized Map<String, String> freshProperties(Address file) {
    Map<String, String> properties = grant.propertiesFor(file, catalog);
    if (grant.equals(StorageGrant.NONE) || !properties.containsKey(S3Properties.SESSION_TOKEN)) {
      return properties;
    }
    Instant since = granted;
    Duration life =
        Optional.ofNullable(Longs.tryParse(properties.getOrDefault(S3Properties.EXPIRY, "")))
            .map(expiry -> Duration.between(since, Instant.ofEpochMilli(expiry)))
            .orElse(ASSUMED_LIFE);
    Instant now = Clock.systemUTC().instant();
    if (now.isAfter(since.plus(Comparators.max(life.dividedBy(2), SHORTEST_USE)))) {
      try {
        grant.renewal().run();
      } catch (RuntimeException e) {
        granted = Clock.systemUTC().instant();
        LoggerFactory.getLogger(TableStores.class)
            .info("The catalog did not renew the table's keys ({}).", CatalogErrors.reason(e));
      }
    }
    return grant.propertiesFor(file, catalog);
  }
}
