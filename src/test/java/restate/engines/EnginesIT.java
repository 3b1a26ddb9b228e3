package restate.engines;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import restate.local.LocalHive;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * Has Hive, Trino, Spark and DuckDB read every type from every kind of table. The servers run in a
 * zone in which some of the rows' times were skipped or repeated by daylight saving time.
 */
@Tag("engines")
class EnginesIT {
  private static final String SERVER_ZONE = "America/Sao_Paulo";
  private static final String SESSION_ZONE = "Asia/Tokyo";
  private static final Map<Storage, TypedTable> TABLES = new EnumMap<>(Storage.class);
  private static final Map<Storage, Path> FOLDERS = new EnumMap<>(Storage.class);
  private static final Map<Storage, JsonNode> TIMES_IN_HIVE = new EnumMap<>(Storage.class);
  private static final Map<Storage, CommandResult> VERIFIED = new EnumMap<>(Storage.class);
  private static ThriftMetastore metastore;

  /** A query for Spark, and the check of its answer. */
  private record SparkCheck(String name, Spark.Query query, Consumer<JsonNode> expect) {}

  /** Only one process can open the metastore's database, so Hive answers before the others. */
  @BeforeAll
  static void fillTables() {
    // Trino finds no rows in a transactional table below a hidden folder, as the other tests' is.
    LocalHive hive = new LocalHive(Path.of(System.getProperty("hive.folder"), "engines-hive"));
    hive.stop();
    TestFiles.delete(hive.home());
    TestFiles.write(
        hive.home().resolve("jvm.options"),
        ChildProcess.QUICK_START + "-Dderby.system.durability=test -Duser.timezone=" + SERVER_ZONE);
    try {
      String url = hive.start().url().text();
      for (Storage storage : Storage.values()) {
        TestPipeline pipeline = TestPipeline.on(url);
        TABLES.put(storage, TypedTable.fill(storage, pipeline));
        VERIFIED.put(storage, pipeline.run("verify", "--deep"));
        FOLDERS.put(storage, pipeline.tableFolder(""));
        TIMES_IN_HIVE.put(storage, pipeline.query("SELECT id, event_time, day, moment FROM $T"));
      }
    } finally {
      hive.stop();
    }
    metastore = new ThriftMetastore(hive);
  }

  @AfterAll
  static void stopMetastore() {
    if (metastore != null) {
      metastore.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void hiveFindsEveryTime(Storage storage) {
    TABLES.get(storage).expectOnly(TIMES_IN_HIVE.get(storage), "event_time", "day", "moment");
    VERIFIED.get(storage).exits(0);
  }

  @ParameterizedTest
  @MethodSource("restate.engines.Storage#parquet")
  void duckDbFindsEveryValueByPath(Storage storage) {
    TABLES.get(storage).expect(DuckDb.read(FOLDERS.get(storage), "UTC"));
    TABLES.get(storage).expect(DuckDb.read(FOLDERS.get(storage), SERVER_ZONE));
  }

  @TestFactory
  Stream<DynamicTest> trinoFindsEveryValue() {
    Trino trino = Trino.onHive(metastore.uri(), SERVER_ZONE);
    trino.awaitWorker(TABLES.get(Storage.STAGED_ORC).name());
    return TABLES.keySet().stream()
        .flatMap(storage -> checks(trino, storage))
        .onClose(trino::close);
  }

  @TestFactory
  Stream<DynamicTest> sparkFindsEveryValue() {
    Spark spark = Spark.onHive(metastore.uri());
    return TABLES.keySet().stream()
        .filter(storage -> !storage.isAcid())
        .flatMap(EnginesIT::sparkChecks)
        .map(
            check ->
                dynamicTest(check.name(), () -> check.expect().accept(spark.query(check.query()))))
        .onClose(spark::close);
  }

  private static Stream<DynamicTest> checks(Trino trino, Storage storage) {
    TypedTable table = TABLES.get(storage);
    String all = "SELECT * FROM " + table.name();
    return Stream.of(
        dynamicTest(storage + " in UTC", () -> table.expect(trino.query(all, "UTC"))),
        dynamicTest(
            storage + " view in another zone",
            () -> table.expectInView(trino.query("SELECT * FROM " + table.view(), SESSION_ZONE))),
        dynamicTest(
            storage + " filtered",
            () -> expectFiltered(trino.query(filtered(table), SESSION_ZONE))));
  }

  private static Stream<SparkCheck> sparkChecks(Storage storage) {
    TypedTable table = TABLES.get(storage);
    String all = "SELECT * FROM " + table.name();
    String name = storage.toString();
    List<SparkCheck> checks = new ArrayList<>();
    checks.add(new SparkCheck(name + " in UTC", inUtc(all), table::expect));
    checks.add(
        new SparkCheck(
            name + " view", inUtc("SELECT * FROM " + table.view()), table::expectInView));
    checks.add(
        new SparkCheck(name + " filtered", inUtc(filtered(table)), EnginesIT::expectFiltered));
    // Spark takes ORC's times to be in the zone of its JVM.
    String jvmZone = storage.isParquet() ? SERVER_ZONE : "UTC";
    checks.add(
        new SparkCheck(
            name + " in another zone", new Spark.Query(all, jvmZone, SESSION_ZONE), table::expect));
    String byPath =
        "SELECT * FROM "
            + (storage.isParquet() ? "parquet" : "orc")
            + ".`"
            + FOLDERS.get(storage)
            + "`";
    checks.add(
        new SparkCheck(
            name + " by path", new Spark.Query(byPath, jvmZone, SESSION_ZONE), table::expect));
    return checks.stream();
  }

  private static Spark.Query inUtc(String sql) {
    return new Spark.Query(sql, "UTC", "UTC");
  }

  /** Returns filters that an engine answers from partitions and from the files' statistics. */
  private static String filtered(TypedTable table) {
    return Stream.of(
            "day = DATE '0001-01-01' AND exact < -1 AND short = 'é日本'",
            "country = 'a/b=c%' AND event_date = DATE '2017-01-12' AND cents > 1",
            "country IS NULL AND event_hour_start = TIMESTAMP '2017-01-11 03:00:00'",
            "country = '日本 é' AND day = DATE '1582-10-04'",
            "event_time = TIMESTAMP '2016-10-16 00:30:00'",
            "moment = TIMESTAMP '2016-10-16 00:30:00.123456'",
            "process_time = '2017011201'")
        .map(filter -> "SELECT id FROM " + table.view() + " WHERE " + filter)
        .collect(joining(" UNION ALL "));
  }

  private static void expectFiltered(JsonNode rows) {
    assertThat(rows.findValuesAsText("id"))
        .as("%s", rows)
        .containsExactlyInAnyOrder("1", "2", "3", "4", "5", "6", "7");
  }
}
