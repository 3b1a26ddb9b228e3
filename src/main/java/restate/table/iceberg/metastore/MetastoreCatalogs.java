package restate.table.iceberg.metastore;

import com.google.common.collect.Maps;
import java.lang.reflect.Constructor;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.io.FileIO;
import restate.storage.HadoopStorage;

/** Makes the catalogs of {@code type: hive}. */
public final class MetastoreCatalogs {
  private static final String SASL = "hive.metastore.sasl.enabled";

  /**
   * The waits are shorter than Hive's and Iceberg's own, which last for minutes. restate itself
   * repeats a call that fails, and a commit that has waited for its lock in vain.
   */
  private static final Map<String, String> USUAL_SETTINGS =
      Map.of(
          "hive.metastore.connect.retries",
          "1",
          "hive.metastore.client.connect.retry.delay",
          "0s",
          "hive.metastore.client.socket.timeout",
          "45s",
          "iceberg.hive.lock-timeout-ms",
          "30000",
          "iceberg.hive.lock-check-max-wait-ms",
          "1000",
          "iceberg.hive.lock-creation-timeout-ms",
          "5000");

  private MetastoreCatalogs() {}

  /** Returns a catalog that is yet to be initialized. With SASL, it logs in before each call. */
  public static Catalog create(
      Map<String, String> properties, FileIO files, Runnable kerberosLogin) {
    Configuration settings = settings(properties);
    Runnable login = settings.getBoolean(SASL, false) ? kerberosLogin : () -> {};
    try {
      Constructor<? extends Catalog> constructor =
          ClientClassLoader.get()
              .loadClass(ClientClassLoader.OWN_PACKAGE + "MetastoreCatalog")
              .asSubclass(Catalog.class)
              .getDeclaredConstructor(Configuration.class, FileIO.class, Runnable.class);
      constructor.setAccessible(true);
      return constructor.newInstance(settings, files, login);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot load the metastore's client", e);
    }
  }

  /** The catalog's keys override those of {@code hive-site.xml} on the class path. */
  private static Configuration settings(Map<String, String> properties) {
    String uris = properties.getOrDefault("uri", "");
    Configuration settings = HadoopStorage.settings();
    settings.addResource("hive-site.xml");
    // A site's file often names a hook that only HiveServer2 has.
    settings.set(
        "hive.metastore.filter.hook",
        "org.apache.hadoop.hive.metastore.DefaultMetaStoreFilterHookImpl");
    USUAL_SETTINGS.forEach(settings::setIfUnset);
    Maps.filterKeys(properties, key -> key.matches("(iceberg\\.(engine\\.)?)?hive\\..*"))
        .forEach(settings::set);
    settings.set("hive.metastore.uris", uris);
    // The client must never send a commit twice on its own.
    settings.set("hive.metastore.failure.retries", "0");
    settings.setClassLoader(ClientClassLoader.get());
    return settings;
  }
}
