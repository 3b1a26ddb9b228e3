package restate.engines;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Streams;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.Postgres;
import restate.testing.RestCatalogServer;
import restate.testing.SharedHive;
import restate.testing.SparkInstallation;
import restate.testing.TestPipeline;

/** Has Trino and Spark read and change Iceberg tables. Each engine starts once. */
@Tag("engines")
class IcebergEnginesIT {
  private static final String SERVER_ZONE = "America/Sao_Paulo";
  private static final String SESSION_ZONE = "Asia/Tokyo";

  /** Each finds the row of that id, by a least or greatest value in the metrics of its file. */
  private static final Map<String, Integer> FILTERS =
      ImmutableMap.<String, Integer>builder()
          .put("whole < -2147483647 AND big < -1 AND flag AND short = 'é日本'", 1)
          .put("day = DATE '0001-01-01' AND exact < -1 AND money < -1 AND cents < -1", 1)
          .put("event_time > $TIME '2017-01-11 23:59:59.999998$ZONE' AND single < 1", 1)
          .put("country = 'a/b=c%' AND big = 9223372036854775807 AND bytes = X'ff'", 2)
          .put("single > 1 AND double < -1 AND exact > 1 AND day > DATE '9999-12-30'", 2)
          .put("country IS NULL AND moment IS NULL", 3)
          .put("country = '日本 é' AND day = DATE '1582-10-04' AND cents = 0.01", 4)
          .put("event_time = $TIME '2016-10-16 00:30:00$ZONE'", 5)
          .put("moment = $TIME '1969-12-31 23:59:58.5$ZONE'", 5)
          .put("moment = $TIME '2016-10-16 00:30:00.123456$ZONE'", 6)
          .put("process_time = '2017011201'", 7)
          .buildOrThrow();

  private static Postgres database;
  private static RestCatalogServer restServer;
  private static ThriftMetastore metastore;
  private static SharedCatalog postgres;
  private static List<SharedCatalog> catalogs;
  private static TypedTable plain;
  private static TypedTable zoned;

  @BeforeAll
  static void fillTables() {
    database = new Postgres(false);
    postgres = SharedCatalog.of(database);
    restServer = new RestCatalogServer();
    metastore = ThriftMetastore.empty(SharedHive.newFolder("metastore-"));
    catalogs =
        List.of(
            postgres,
            new SharedCatalog("rest", Map.of("type", "rest", "uri", restServer.url())),
            new SharedCatalog("metastore", Map.of("type", "hive", "uri", metastore.uri())));
    plain = TypedTable.fillIceberg(postgres.newSite(), "timestamp", postgres.yaml());
    zoned =
        TypedTable.fillIceberg(
            postgres.newSite(),
            "timestamp with local time zone",
            postgres.yaml() + "partition-by: [country]");
  }

  @AfterAll
  static void stopCatalogs() {
    database.close();
    restServer.close();
    metastore.close();
  }

  @TestFactory
  Stream<DynamicTest> trino() {
    Trino trino =
        new Trino(
            "iceberg",
            catalogs.stream().collect(toMap(SharedCatalog::name, SharedCatalog::forTrino)),
            SERVER_ZONE);
    trino.awaitWorker(postgres.nameOf(plain.pipeline()));
    return Stream.concat(
            reads(trino::query, "TIMESTAMP"),
            catalogs.stream()
                .map(one -> dynamicTest("shares " + one.name(), () -> share(trino, one))))
        .onClose(trino::close);
  }

  @TestFactory
  Stream<DynamicTest> spark() {
    Map<String, String> settings = new TreeMap<>();
    settings.put(
        "spark.driver.extraClassPath", Joiner.on(':').join(SparkInstallation.icebergJars()));
    settings.put(
        "spark.sql.extensions",
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions");
    catalogs.forEach(one -> settings.putAll(one.forSpark()));
    Spark spark = new Spark(settings);
    BiFunction<String, String, JsonNode> engine =
        (sql, zone) -> spark.query(new Spark.Query(sql, SERVER_ZONE, zone));
    Function<String, JsonNode> inUtc = sql -> engine.apply(sql, "UTC");
    return Streams.concat(
            reads(engine, "TIMESTAMP_NTZ"),
            // Spark's own client cannot load a table from the metastore of Hive 4.0.1.
            catalogs.stream()
                .filter(one -> !one.name().equals("metastore"))
                .map(one -> dynamicTest("shares " + one.name(), () -> share(inUtc, one))),
            Stream.of(dynamicTest("creates the table", () -> loadIntoTableOf(inUtc))))
        .onClose(spark::close);
  }

  /**
   * Returns the checks of the tables that have every type.
   *
   * @param engine answers a query in a session of a zone
   * @param plainTime starts the engine's literal for a time that has no zone
   */
  private static Stream<DynamicTest> reads(
      BiFunction<String, String, JsonNode> engine, String plainTime) {
    return Stream.of(
        dynamicTest("reads in UTC", () -> read(engine, "UTC")),
        dynamicTest("reads in another zone", () -> read(engine, SESSION_ZONE)),
        dynamicTest("filters plain times", () -> filter(engine, plain, plainTime, "")),
        dynamicTest("filters zoned times", () -> filter(engine, zoned, "TIMESTAMP", " UTC")));
  }

  private static void read(BiFunction<String, String, JsonNode> engine, String zone) {
    for (TypedTable table : List.of(plain, zoned)) {
      table.expect(engine.apply("SELECT * FROM " + postgres.nameOf(table.pipeline()), zone));
    }
  }

  private static void filter(
      BiFunction<String, String, JsonNode> engine, TypedTable table, String time, String zone) {
    String select = "SELECT id FROM " + postgres.nameOf(table.pipeline()) + " WHERE ";
    FILTERS.forEach(
        (filter, id) ->
            assertThat(
                    engine.apply(
                        select + filter.replace("$TIME", time).replace("$ZONE", zone),
                        SESSION_ZONE))
                .as(filter)
                .hasToString("[{\"id\":" + id + "}]"));
  }

  private static void share(Trino trino, SharedCatalog catalog) {
    TestPipeline site = catalog.newSite();
    SharedTable table = new SharedTable(site, catalog.nameOf(site), sql -> trino.query(sql, "UTC"));
    String optimize = "ALTER TABLE $T EXECUTE optimize";
    table.load();
    table.insertForeignRow();

    table.execute(optimize);
    assertThat(tasks(site)).hasSize(2);
    table.correctAfter();

    table.execute(optimize);
    table.correctAfterDelete();

    table.correctAfter(
        "ALTER TABLE $T SET PROPERTIES partitioning = ARRAY['day(event_time)', 'bucket(device_id, 2)']");
    table.correctAfter(optimize);
  }

  private static void share(Function<String, JsonNode> spark, SharedCatalog catalog) {
    TestPipeline site = catalog.newSite();
    SharedTable table = new SharedTable(site, catalog.nameOf(site), spark);
    String call = "CALL " + catalog.name() + ".system.";
    String rewrite =
        call + "rewrite_data_files(table => '$T', options => map('rewrite-all', 'true'))";
    table.load();
    table.insertForeignRow();

    table.execute(rewrite);
    assertThat(tasks(site)).hasSize(2);
    table.execute(call + "expire_snapshots(table => '$T', older_than => TIMESTAMP '2999-01-01')");
    assertThat(table.execute("SELECT snapshot_id FROM $T.snapshots")).hasSize(1);
    table.correctAfter();

    table.correctAfterDelete();
    table.execute("ALTER TABLE $T SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')");
    table.execute(rewrite);
    table.correctAfterDelete();

    table.correctAfter(
        "ALTER TABLE $T REPLACE PARTITION FIELD event_time_hour WITH days(event_time)",
        "ALTER TABLE $T ADD PARTITION FIELD truncate(8, device_id)");
    table.correctAfter(rewrite);

    table.execute("ALTER TABLE $T SET TBLPROPERTIES ('format-version' = '3')");
    table.execute(rewrite);
    table.correctAfterDelete();
  }

  /** The table has no process time, and Spark gives it zoned times and zstd. */
  private static void loadIntoTableOf(Function<String, JsonNode> spark) {
    TestPipeline site = postgres.newSite();
    SharedTable table = new SharedTable(site, postgres.nameOf(site), spark);
    table.execute(
        "CREATE TABLE $T (Device_Id string NOT NULL, event_type string, event_time timestamp NOT NULL,"
            + " play_time_ms bigint, buffer_time_ms bigint)"
            + " PARTITIONED BY (days(event_time), bucket(2, Device_Id), event_type)");
    table.insertForeignRow();

    site.ok("adopt", "--since", Event.period(0));
    table.load();

    table.correctAfter(
        "CALL postgres.system.rewrite_data_files(table => '$T', options => map('rewrite-all', 'true'))");
  }

  private static List<FileScanTask> tasks(TestPipeline site) {
    try (OtherEngine other = new OtherEngine(site)) {
      return IcebergSite.files(other.table());
    }
  }
}
