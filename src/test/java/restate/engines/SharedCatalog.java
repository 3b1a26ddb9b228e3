package restate.engines;

import java.util.Map;
import java.util.TreeMap;
import restate.storage.Json;
import restate.testing.Database;
import restate.testing.Event;
import restate.testing.Postgres;
import restate.testing.SharedHive;
import restate.testing.TestPipeline;

/**
 * An Iceberg catalog that restate and the engines all open.
 *
 * @param properties Iceberg's own
 */
record SharedCatalog(String name, Map<String, String> properties) {
  static SharedCatalog of(Postgres database) {
    return new SharedCatalog(
        "postgres",
        Map.of(
            "type",
            "jdbc",
            "uri",
            database.url(),
            "jdbc.user",
            "etl",
            "jdbc.password",
            Database.PASSWORD,
            "warehouse",
            "file://" + SharedHive.newFolder("warehouse-")));
  }

  /** Returns a new site whose table is in this catalog. */
  TestPipeline newSite() {
    return TestPipeline.onIceberg()
        .with("DB_PASSWORD", Database.PASSWORD)
        .configure(TestPipeline.COLUMNS + yaml());
  }

  /** Returns the section of restate's configuration. */
  String yaml() {
    Map<String, String> keys = new TreeMap<>(properties);
    keys.put("name", name);
    if (keys.remove("jdbc.password") != null) {
      keys.put("jdbc.password-env", "DB_PASSWORD");
    }
    return "iceberg: {catalog: " + Json.text(keys) + "}\n";
  }

  /** Returns the name by which both engines know a site's table. */
  String nameOf(TestPipeline site) {
    return name + ".default." + site.table();
  }

  Map<String, String> forSpark() {
    String prefix = "spark.sql.catalog." + name;
    Map<String, String> settings = new TreeMap<>();
    settings.put(prefix, "org.apache.iceberg.spark.SparkCatalog");
    settings.put(prefix + ".cache-enabled", "false");
    properties.forEach((key, value) -> settings.put(prefix + "." + key, value));
    return settings;
  }

  /** Returns the catalog's properties for Trino, as {@code status} prints them. */
  String forTrino() {
    TestPipeline site = newSite();
    site.land(0, Event.of(0, 1, 1));
    site.ok("load");
    return StatusSnippetsIT.snippet(site, "Trino").replace("${ENV:DB_PASSWORD}", Database.PASSWORD);
  }
}
