package restate.table.hive.core;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.table.hive.load.RouteIT;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** What the acid layout adds to {@link RouteIT}. */
class AcidIT {
  private static final String ACID = TestPipeline.COLUMNS + "layout: acid\n";
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};

  private final TestPipeline pipeline = TestPipeline.create().configure(ACID);

  @Test
  @Tag("slow")
  void statementOnAnAcidTableSeesTheRowsThatTheDirectRouteHides() {
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    String database = "db_" + pipeline.table();
    pipeline.query(
        "CREATE DATABASE " + database + " LOCATION 'file:" + pipeline.path("database") + "'");
    TestPipeline direct =
        TestPipeline.create()
            .named(database + ".events")
            .configure(TestPipeline.COLUMNS + "route: direct");
    direct.land(0, Event.of(0, 5, 1));
    direct.ok("load");

    assertThat(
            pipeline.query(
                "SELECT device_id FROM $T UNION ALL SELECT device_id FROM " + database + ".events"))
        .hasSize(8);
  }

  @Test
  void readerSeesTheOldRowsOrTheNewAndOtherHoursAreNotTouched() {
    pipeline.land(0, Event.of(0, 60, 1, 2, 3));
    pipeline.land(1, Event.of(1, 4, 2, 9));
    pipeline.ok("load");
    List<Path> elsewhere = filesOfHour("16");
    Supplier<String> read =
        () ->
            pipeline
                .query("SELECT event_hour FROM $T WHERE process_time = '2017011200'")
                .valueStream()
                .collect(
                    groupingBy(row -> row.get("event_hour").asText(), TreeMap::new, counting()))
                .toString();
    List<String> seen = new ArrayList<>(List.of(read.get()));
    pipeline.land(0, Event.of(0, 50, 1, 4));

    CompletableFuture<CommandResult> writer =
        CompletableFuture.supplyAsync(() -> pipeline.ok(REPROCESS));
    while (!writer.isDone()) {
      seen.add(read.get());
    }
    seen.add(read.get());

    assertThat(writer.join().texts("changed_event_hours")).hasSize(4);
    assertThat(seen)
        .hasSizeGreaterThan(4)
        .containsOnly("{21=20, 22=20, 23=20}", "{20=25, 23=25}")
        .isSortedAccordingTo(Comparator.reverseOrder());
    assertThat(filesOfHour("16")).isEqualTo(elsewhere).hasSize(1);
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", "2017011200..2017011202", "--empty")
                .each("periods", "rows"))
        .containsExactly("0", "0", "0");
    pipeline.expect(Map.of());
  }

  @Test
  void whatCannotWorkIsToldBeforeAnythingIsCreated() {
    pipeline.land(0, Event.of(0, 1, 1));

    pipeline.configure(
        ACID
            + "hive: {settings: {hive.txn.manager: org.apache.hadoop.hive.ql.lockmgr.DummyTxnManager, hive.support.concurrency: false}}");
    pipeline.run("load").exits(2).says("hive.support.concurrency=true", "DbTxnManager");
    pipeline.configure(ACID + "stored-as: parquet").run("load").exits(2).says("stored-as: orc");
    pipeline.configure(ACID + "route: direct").run("load").exits(2).says("its layout is acid");

    assertThat(pipeline.query("SHOW TABLES LIKE '$T'")).isEmpty();
    HandMadeTable.create(pipeline, "", "timestamp", "'a'='b'");
    pipeline.configure(ACID).run("load").exits(2).says("its layout is partitioned", "--from-table");
  }

  @Test
  @Tag("slow")
  void tableMadeByHandIsRefusedThenAdoptedAndKeepsItsColumnOrder() {
    pipeline.configure("");
    pipeline.query(
        "CREATE TABLE $T (device_id string, process_time string, event_type string, event_time timestamp, play_time_ms bigint, buffer_time_ms bigint)"
            + " PARTITIONED BY (event_year string, event_month string, event_day string, event_hour string) STORED AS ORC TBLPROPERTIES ('transactional'='true')");
    insert(0, "01");
    pipeline.land(0, Event.of(0, 3, 1));
    List<Event> other = pipeline.land(1, Event.of(1, 3, 1));

    pipeline.run("load").exits(3).says("restate adopt");
    pipeline.ok("doctor");
    pipeline.run("adopt").exits(3).says("move it out of landing");
    TestFiles.delete(pipeline.path("landing/2017011200-1.txt"));
    pipeline.ok("adopt");
    insert(2, "11");
    List<Event> third = pipeline.land(2, Event.of(2, 3, 1));
    pipeline.run("load").exits(3).says("The table has rows for 2017011202");
    pipeline.land(0, Event.of(0, 3, 1));
    Crash.at(
        pipeline,
        Progress.Step.PUBLISH,
        1,
        "reprocess",
        "--process-time",
        "2017011200..2017011202");
    pipeline.ok("load");

    pipeline.expect(Map.of(0, Event.of(0, 3, 1), 1, other, 2, third));
    insert(1, "02");
    assertThat(pipeline.json("verify").exits(6).each("differences", "remedy"))
        .singleElement()
        .asString()
        .contains("DELETE FROM");
    assertThat(
            pipeline
                .ok(
                    "init",
                    "--table",
                    pipeline.table(),
                    "--state",
                    "s",
                    "--config",
                    "other.yaml",
                    "--dry-run")
                .json()
                .get("text")
                .asText())
        .doesNotContain("process_time");
  }

  @Test
  @Tag("slow")
  void nestedValuesAndLaterColumnsSurvive() {
    String columns =
        "layout: acid\ngrain: day\ncolumns: {event_time: timestamp, 'odd name': 'decimal(9,2)', tags: 'array<string>', v1: int, event_key: string, n: ";
    pipeline.configure(columns + "int}");
    pipeline.land(
        "2017011200.jsonl",
        "{\"event_time\": \"2017-01-11T10:00:00.123456Z\", \"odd name\": 1.25, \"tags\": [\"a\"], \"n\": 1}\n");
    pipeline.ok("load");
    pipeline.configure(columns + "bigint, place: 'struct<x:double>'}");
    pipeline.land(
        "2017011201.jsonl",
        "{\"event_time\": \"2017-01-11T11:00:00Z\", \"n\": 9000000000, \"place\": {\"x\": 0.5}}\n");
    pipeline.ok("load");
    pipeline.ok(REPROCESS);

    assertThat(
            pipeline
                .query(
                    "SELECT concat_ws(' ', process_time, CAST(event_time AS string), CAST(`odd name` AS string), tags[0], CAST(n AS string), CAST(place.x AS string)) AS r FROM $T")
                .findValuesAsText("r"))
        .containsExactlyInAnyOrder(
            "2017011200 2017-01-11 10:00:00.123456 1.25 a 1",
            "2017011201 2017-01-11 11:00:00 9000000000 0.5");
    pipeline.ok("verify", "--deep");
  }

  private void insert(int index, String day) {
    pipeline.query(
        "INSERT INTO $T VALUES ('d', '"
            + Event.period(index)
            + "', 'k', '2017-01-"
            + day
            + " 05:00:00', 1, 1, '2017', '01', '"
            + day
            + "', '05')");
  }

  private List<Path> filesOfHour(String hour) {
    return pipeline.dataFiles().stream()
        .filter(file -> file.toString().contains("event_hour=" + hour))
        .toList();
  }
}
