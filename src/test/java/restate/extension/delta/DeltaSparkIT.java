package restate.extension.delta;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.Peers;
import restate.testing.TestPipeline;

/** delta-spark, in another time zone, reads what restate commits. */
@Tag("peers")
class DeltaSparkIT {
  private static final String DELTA = "delta: {location: lake}\n";

  private final TestPipeline pipeline = TestPipeline.create();
  private final String lake = "delta.`" + pipeline.path("lake") + "`";

  @ParameterizedTest
  @ValueSource(strings = {"partitioned", "acid"})
  void everyVersionHasTheRowsThatHiveHadThen(String layout) {
    String rest = DELTA + "layout: " + layout + "\n";
    List<List<String>> hive = new ArrayList<>();
    pipeline.configure(
        TestPipeline.COLUMNS.replace("buffer_time_ms: bigint", "buffer_time_ms: int") + rest);
    pipeline.land(0, Event.of(0, 9, 1, 2, 3));
    pipeline.land(1, Event.of(1, 5, 1));
    hive.add(after("load"));
    pipeline.land(0, Event.of(0, 4, 2, 7));
    hive.add(after("reprocess", "--process-time", Event.period(0)));
    hive.add(after("rollback", "--process-time", Event.period(0)));
    pipeline.land(2, Event.of(2, 5, 1, 2));
    try (ChildProcess child = pipeline.start("load")) {
      child.awaitLog("Publishing " + DeltaFollower.SUBJECT);
    }
    assertThat(pipeline.ok("status").json().at("/delta/behind").asBoolean()).isTrue();
    hive.add(after("load"));
    pipeline.configure(
        TestPipeline.COLUMNS.replace(
                "buffer_time_ms: bigint}", "buffer_time_ms: int, extra: string}")
            + rest);
    pipeline.land(
        Event.period(3) + "-1.txt", Event.tsv(Event.of(3, 2, 1)).replace("\n", "\tnew\n"));
    hive.add(after("load"));
    pipeline.configure(
        TestPipeline.COLUMNS.replace("}", ", extra: string}") + rest + "retention: {table: 6h}");
    pipeline.land(
        Event.period(4) + "-1.txt", "d\tPLAY\t2017-01-12T03:00:00Z\t1\t5000000000\twide\n");
    hive.add(after("load"));
    hive.add(after("expire"));
    for (int more = 0; more < 4; more++) {
      hive.add(after("reprocess", "--process-time", Event.period(4)));
    }
    pipeline.ok("verify", "--deep");

    List<JsonNode> spark =
        spark(
            IntStream.range(0, hive.size())
                .mapToObj(version -> "SELECT * FROM " + lake + " VERSION AS OF " + version)
                .toArray(String[]::new));

    assertThat(spark.stream().map(DeltaSparkIT::rows)).containsExactlyElementsOf(hive);
    assertThat(hive.get(6)).hasSizeLessThan(hive.get(5).size());
    assertThat(pipeline.path("lake/_delta_log/00000000000000000010.checkpoint.parquet")).exists();
  }

  @Test
  void everyTypeReadsTheSameFiltersMissNothingAndSparksCommitIsNoticed() {
    pipeline.configure(
        DELTA
            + """
        hive: {settings: {hive.local.time.zone: Asia/Tokyo}}
        columns: {event_time: timestamp, t: tinyint, b: boolean, f: float, d: double, m: 'decimal(38,10)', n: 'decimal(4,2)', c: char(3),
          v: varchar(5), day: date, a: 'array<timestamp>', p: 'map<string,int>', s: 'struct<x:int,y:array<string>>'}
        """);
    pipeline.land(
        "2017101503-1.jsonl",
        """
        {"event_time":"2017-10-15T00:30:00.123456Z","t":-7,"b":true,"f":1.5,"d":"NaN","m":"-1234567890123456789012345678.0123456789","n":-0.05,"c":"a","v":"żółć","day":"1969-12-31","a":["1960-02-29T01:02:03.004Z",null],"p":{"k":1,"l":null},"s":{"x":1,"y":[]}}
        {"event_time":"2017-10-15T00:59:59.999999Z","d":1,"a":[],"p":{},"s":{"y":["😀"]}}
        {"event_time":"2017-10-14T23:00:00Z"}
        """);
    pipeline.ok("load");
    pipeline.ok("verify", "--deep");
    String count = "SELECT count(*) AS n FROM " + lake + " WHERE ";

    List<JsonNode> spark =
        spark(
                "SET TIME ZONE 'America/Sao_Paulo'",
                "SELECT CAST(struct(event_time, t, b, f, d, m, n, c, v, day, a, p, s) AS string) AS row FROM "
                    + lake
                    + " ORDER BY event_time",
                count + "event_time = '2017-10-15 00:59:59.999999' OR d > 5",
                count
                    + "m < 0 AND n = -0.05 AND v = 'żółć' AND s.x = 1 AND day < '1970-01-01' AND t = -7",
                "SELECT get_json_object(add.stats, '$.maxValues.event_time') AS t FROM json.`"
                    + pipeline.path("lake/_delta_log/00000000000000000000.json")
                    + "` WHERE add IS NOT NULL ORDER BY t",
                "DELETE FROM " + lake + " WHERE d = 1")
            .subList(1, 5);

    assertThat(spark.get(0).findValuesAsText("row"))
        .containsExactly(
            "{2017-10-14 23:00:00, null, null, null, null, null, null, null, null, null, null, null, null}",
            "{2017-10-15 00:30:00.123456, -7, true, 1.5, NaN, -1234567890123456789012345678.0123456789, -0.05, a, żółć, 1969-12-31, [1960-02-29 01:02:03.004, null], {k -> 1, l -> null}, {1, []}}",
            "{2017-10-15 00:59:59.999999, null, null, null, 1.0, null, null, null, null, null, [], {}, {null, [😀]}}");
    assertThat(spark.subList(1, 3))
        .extracting(result -> result.get(0).get("n").asInt())
        .containsExactly(2, 1);
    assertThat(spark.get(3).findValuesAsText("t"))
        .containsExactly("2017-10-14T23:00:00", "2017-10-15T00:59:59.999");
    pipeline.run("delta", "sync").exits(4).says("Another writer");
    pipeline.ok("delta", "sync", "--take-over");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void convertedFolderReadsAsItsParquetFilesDo() {
    Path folder = pipeline.path("my lake");
    String create =
        "CREATE TABLE t USING parquet LOCATION '" + folder + "' PARTITIONED BY (n, name) AS ";
    spark(
        create
            + "SELECT id, timestamp_seconds(id) AS at, array(id) AS list, map('k', named_struct('X', 1.5)) AS m, CAST(id % 2 AS int) AS n,"
            + " element_at(array('a b+c', '50%:/=', 'żółć', NULL), CAST(id % 4 + 1 AS int)) AS name FROM range(12)",
        "ALTER TABLE t ADD COLUMN Later string",
        "INSERT INTO t SELECT 99, NULL, NULL, NULL, 'x', 7, 'z'");
    List<JsonNode> before =
        spark(
            "CREATE TEMPORARY VIEW v USING parquet OPTIONS (path '"
                + folder
                + "', mergeSchema true)",
            "SELECT * FROM v");

    assertThat(
            pipeline.ok("delta", "convert", "my lake", "--key", "n=int").json().get("rows").asInt())
        .isEqualTo(13);

    String table = "delta.`" + folder + "`";
    List<JsonNode> after =
        spark(
            "SELECT * FROM " + table,
            "SELECT id FROM " + table + " WHERE n > 1 AND id > 50",
            "INSERT INTO " + table + " SELECT * FROM " + table);
    assertThat(rows(after.get(0))).hasSize(13).isEqualTo(rows(before.get(1)));
    assertThat(after.get(1).findValuesAsText("id")).containsExactly("99");
  }

  private List<String> after(String... command) {
    pipeline.ok(command);
    return rows(pipeline.query("SELECT * FROM $T"));
  }

  private List<JsonNode> spark(String... statements) {
    return Peers.run(pipeline.path(""), "SparkSql", List.of(statements));
  }

  /** Spark leaves out nulls, and writes times with milliseconds and no zone. */
  private static List<String> rows(JsonNode result) {
    return result
        .valueStream()
        .map(
            row ->
                row.propertyStream()
                    .filter(field -> !field.getValue().isNull())
                    .map(
                        field ->
                            field
                                .toString()
                                .replaceAll("(:\\d\\d)(\\.000)?Z?\"|(\\.\\d{3})Z\"", "$1$3\""))
                    .sorted()
                    .collect(joining(" ")))
        .sorted()
        .toList();
  }
}
