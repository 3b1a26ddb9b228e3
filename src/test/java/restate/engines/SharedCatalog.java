package restate.engines;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import restate.storage.Json;
import restate.testing.Database;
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

  List<String> forTrino() {
    String uri = properties.get("uri");
    return switch (properties.get("type")) {
      case "rest" -> List.of("iceberg.catalog.type=rest", "iceberg.rest-catalog.uri=" + uri);
      case "hive" -> List.of("hive.metastore.uri=" + uri);
      default ->
          List.of(
              "iceberg.catalog.type=jdbc",
              "iceberg.jdbc-catalog.catalog-name=" + name,
              "iceberg.jdbc-catalog.driver-class=org.postgresql.Driver",
              "iceberg.jdbc-catalog.connection-url=" + uri,
              "iceberg.jdbc-catalog.connection-user=" + properties.get("jdbc.user"),
              "iceberg.jdbc-catalog.connection-password=" + properties.get("jdbc.password"),
              "iceberg.jdbc-catalog.default-warehouse-dir=" + properties.get("warehouse"));
    };
  }
}
