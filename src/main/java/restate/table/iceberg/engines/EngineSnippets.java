package restate.table.iceberg.engines;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;
import restate.config.CatalogSettings;
import restate.error.Wording;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.storage.Json;
import restate.table.EngineSnippet;
import restate.table.iceberg.engines.RedactedCatalog.Value;

/** Writes what opens a table of the configured catalog in PyIceberg, Spark and Trino. */
public final class EngineSnippets {
  private static final String URI = "uri";
  private static final String WAREHOUSE = "warehouse";
  private static final String USER = "jdbc.user";
  private static final String PASSWORD = "jdbc.password";

  private static final String SPARK_RUNTIME =
      "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0";
  private static final String SQLITE_DRIVER = "org.xerial:sqlite-jdbc:3.50.3.0";
  private static final String POSTGRESQL_DRIVER = "org.postgresql:postgresql:42.7.15";

  /** Trino's names for Iceberg's properties, for each type of catalog. */
  private static final Map<CatalogSettings.Type, Map<String, String>> TRINO_KEYS =
      Map.of(
          CatalogSettings.Type.HIVE,
          Map.of(URI, "hive.metastore.uri"),
          CatalogSettings.Type.JDBC,
          Map.of(
              URI, "iceberg.jdbc-catalog.connection-url",
              USER, "iceberg.jdbc-catalog.connection-user",
              PASSWORD, "iceberg.jdbc-catalog.connection-password",
              WAREHOUSE, "iceberg.jdbc-catalog.default-warehouse-dir"),
          CatalogSettings.Type.REST,
          Map.of(
              URI,
              "iceberg.rest-catalog.uri",
              WAREHOUSE,
              "iceberg.rest-catalog.warehouse",
              "prefix",
              "iceberg.rest-catalog.prefix",
              "token",
              "iceberg.rest-catalog.oauth2.token",
              "credential",
              "iceberg.rest-catalog.oauth2.credential",
              "scope",
              "iceberg.rest-catalog.oauth2.scope",
              "oauth2-server-uri",
              "iceberg.rest-catalog.oauth2.server-uri"));

  private final RedactedCatalog catalog;
  private final CatalogSettings settings;
  private final CatalogSettings.Type type;
  private final TableName table;

  private EngineSnippets(CatalogSettings settings, TableName table) {
    this.catalog = RedactedCatalog.of(settings);
    this.settings = settings;
    this.type = settings.type();
    this.table = table;
  }

  public static List<EngineSnippet> of(CatalogSettings settings, TableName table) {
    EngineSnippets snippets = new EngineSnippets(settings, table);
    return List.of(snippets.pyIceberg(), snippets.spark(), snippets.trino());
  }

  private EngineSnippet pyIceberg() {
    Map<String, String> properties = new LinkedHashMap<>();
    properties.put(
        "type", Json.text(type == CatalogSettings.Type.JDBC ? "sql" : Wording.label(type)));
    catalog.properties().forEach((key, value) -> properties.put(key, python(value)));
    if (type == CatalogSettings.Type.JDBC) {
      properties.keySet().removeIf(key -> key.startsWith("jdbc."));
      properties.put(URI, sqlAlchemyUri());
    }
    String dictionary =
        properties.entrySet().stream()
            .map(property -> Json.text(property.getKey()) + ": " + property.getValue())
            .collect(joining(", ", "{", "}"));

    List<String> lines = new ArrayList<>();
    if (dictionary.contains("os.environ") || dictionary.contains("urllib.parse")) {
      lines.add("import os, urllib.parse");
    }
    lines.add("from pyiceberg.catalog import load_catalog");
    lines.add("catalog = load_catalog(" + Json.text(settings.name()) + ", **" + dictionary + ")");
    lines.add("table = catalog.load_table(" + Json.text(table.toString()) + ")");
    String extra =
        switch (type) {
          case REST -> "";
          case HIVE -> ",hive";
          case JDBC -> isSqlite() ? ",sql-sqlite" : ",sql-postgres";
        };
    return snippet("PyIceberg", "in Python, with pyiceberg[pyarrow" + extra + "]", lines);
  }

  /** SQLAlchemy takes PostgreSQL's JDBC URL without its prefix, and the login as its parameters. */
  private String sqlAlchemyUri() {
    if (isSqlite()) {
      return Json.text("sqlite:///" + settings.sqliteFile().orElseThrow());
    }
    Value uri = catalog.property(URI).orElseThrow();
    String address =
        uri.spell(
            text -> Json.text(text.replaceFirst("^jdbc:", "")),
            name -> python(uri) + ".removeprefix(\"jdbc:\")");
    StringJoiner login = new StringJoiner(", ", "{", "}").setEmptyValue("");
    catalog.property(USER).ifPresent(user -> login.add("\"user\": " + python(user)));
    catalog.property(PASSWORD).ifPresent(word -> login.add("\"password\": " + python(word)));
    if (login.length() == 0) {
      return address;
    }
    String separator =
        uri.spell(
            text -> Json.text(text.contains("?") ? "&" : "?"),
            name -> "(\"&\" if \"?\" in " + python(uri) + " else \"?\")");
    return address + " + " + separator + " + urllib.parse.urlencode(" + login + ")";
  }

  private EngineSnippet spark() {
    String prefix = "spark.sql.catalog." + settings.name();
    String driver = isSqlite() ? SQLITE_DRIVER : POSTGRESQL_DRIVER;
    List<String> options = new ArrayList<>();
    options.add(
        "spark-sql --packages "
            + SPARK_RUNTIME
            + (type == CatalogSettings.Type.JDBC ? "," + driver : ""));
    options.add(conf(prefix, Value.of("org.apache.iceberg.spark.SparkCatalog")));
    options.add(conf(prefix + ".type", Value.of(Wording.label(type))));
    catalog.properties().forEach((key, value) -> options.add(conf(prefix + "." + key, value)));

    String name = Quoting.name(settings.name()) + "." + Quoting.name(table);
    options.add("-e " + Wording.shellWord("SELECT * FROM " + name + " LIMIT 10"));
    return snippet("Spark", "in a shell, with Spark 4.1", List.of(String.join(" \\\n  ", options)));
  }

  private EngineSnippet trino() {
    if (isSqlite()) {
      return new EngineSnippet(
          "Trino",
          "cannot open a SQLite catalog. It needs a REST catalog, a metastore or PostgreSQL.",
          null);
    }
    List<String> lines = new ArrayList<>();
    lines.add("connector.name=iceberg");
    lines.add(
        "iceberg.catalog.type="
            + (type == CatalogSettings.Type.HIVE ? "hive_metastore" : Wording.label(type)));
    if (type == CatalogSettings.Type.JDBC) {
      lines.add("iceberg.jdbc-catalog.catalog-name=" + trinoText(settings.name()));
      lines.add("iceberg.jdbc-catalog.driver-class=org.postgresql.Driver");
    } else if (catalog.property("token").or(() -> catalog.property("credential")).isPresent()) {
      lines.add("iceberg.rest-catalog.security=OAUTH2");
    }
    for (Map.Entry<String, String> key :
        new TreeMap<>(requireNonNull(TRINO_KEYS.get(type))).entrySet()) {
      catalog
          .property(key.getKey())
          .map(value -> value.spell(EngineSnippets::trinoText, name -> "${ENV:" + name + "}"))
          .ifPresent(value -> lines.add(key.getValue() + "=" + value));
    }
    return snippet(
        "Trino", "in etc/catalog/lake.properties, with the settings for your file system", lines);
  }

  private EngineSnippet snippet(String engine, String note, List<String> lines) {
    return new EngineSnippet(
        engine, note, Stream.concat(catalog.comments(), lines.stream()).collect(joining("\n")));
  }

  private boolean isSqlite() {
    return settings.sqliteFile().isPresent();
  }

  /** A JSON string is a Python one. */
  private static String python(Value value) {
    return value.spell(Json::text, name -> "os.environ[\"" + name + "\"]");
  }

  private static String conf(String key, Value value) {
    return "--conf "
        + value.spell(
            text -> Wording.shellWord(key + "=" + text),
            name -> Wording.shellWord(key + "=") + "\"$" + name + "\"");
  }

  private static String trinoText(String text) {
    return Wording.printable(text.replace("\\", "\\\\"));
  }
}
