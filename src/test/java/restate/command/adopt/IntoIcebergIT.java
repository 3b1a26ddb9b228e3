package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.iceberg.schema.IcebergDescription;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.IcebergSite;
import restate.testing.SharedHive;
import restate.testing.TestPipeline;

/** Copies into an Iceberg table, from Hive and from the table's own catalog. */
class IntoIcebergIT {
  private final TestPipeline pipeline = TestPipeline.onIceberg().configure("");

  @Test
  void icebergTableIsCopiedWithItsZonesAndThenOnlyWhereItDiffers() {
    TestPipeline old =
        pipeline
            .neighbour()
            .configure(TestPipeline.COLUMNS.replace("timestamp", "timestamp with local time zone"));
    List<Event> first = old.land(0, Event.of(0, 6, 1, 2));
    List<Event> second = old.land(1, Event.of(1, 4, 1));
    old.ok("load");
    pipeline.configure("partition-by: [event_type]");
    pipeline.run("adopt", "--from-table", "nothing").exits(2).says("no table default.nothing");
    pipeline
        .run("adopt", "--from-table", "delta:t")
        .exits(2)
        .says("iceberg:default.t or hive:default.t");
    pipeline
        .run("adopt", "--from-table", "iceberg:" + pipeline.table())
        .exits(2)
        .says("another name");
    pipeline.ok("adopt", "--from-table", old.table(), "--dry-run");
    assertThat(pipeline.tableExists()).isFalse();

    Crash.at(pipeline, Progress.Step.PUBLISH, 1, "adopt", "--from-table", old.table());
    pipeline.ok("load");
    pipeline.expect(Map.of(0, first, 1, second));
    try (IcebergSite site = pipeline.iceberg()) {
      assertThat(site.table(pipeline.table()).schema().findType("event_time"))
          .hasToString("timestamptz");
    }
    List<Event> fixed = old.land(0, Event.withOtherValues(first));
    old.ok("reprocess", "--process-time", Event.period(0));
    assertThat(pipeline.ok("adopt", "--from-table", old.table()).each("periods", "process_time"))
        .containsExactly(Event.period(0));
    pipeline.expect(Map.of(0, fixed, 1, second));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void hiveTableMovesUnderItsOwnNameAndTheNextLoadFinishesTheCopy() {
    TestPipeline hive = TestPipeline.create().named(pipeline.table());
    hive.configure(
        "route: direct\ncolumns: {device_id: varchar(20), event_type: char(12), event_time: string, play_time_ms: bigint, buffer_time_ms: bigint, level: tinyint, codes: 'array<smallint>'}");
    List<Event> events = Event.of(0, 6, 1, 2);
    hive.land(Event.period(0) + "-1.txt", Event.tsv(events).replace("\n", "\t-3\t[1,2]\n"));
    hive.ok("load");

    pipeline.with("RESTATE_URL", SharedHive.url()).configure("landing: " + hive.path("landing"));
    Crash.at(pipeline, Progress.Step.PUBLISH, 1, "adopt", "--from-table", hive.table());
    pipeline.with("RESTATE_URL", "").run("load").exits(2).says("was interrupted", "hive.url");
    assertThat(pipeline.with("RESTATE_URL", SharedHive.url()).ok("load").each("periods", "rows"))
        .containsExactly("6");
    pipeline.expect(Map.of(0, events));
    try (IcebergSite site = pipeline.iceberg()) {
      assertThat(
              IcebergDescription.of(site.session().require(TableName.parse(pipeline.table())))
                  .columns()
                  .values())
          .containsExactly(
              "string", "string", "timestamp", "bigint", "bigint", "int", "array<int>", "string");
    }
    assertThat(pipeline.query("SELECT * FROM $T").findValuesAsText("level")).containsOnly("-3");
    pipeline.ok("verify", "--deep");

    TestPipeline third = pipeline.neighbour().with("RESTATE_URL", SharedHive.url());
    third
        .run("adopt", "--from-table", hive.table())
        .exits(2)
        .says("Say which", "hive:default." + hive.table());
    third.configure("").ok("adopt", "--from-table", "iceberg:" + hive.table());
    third.expect(Map.of(0, events));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "layout: acid",
        "layout: files\npartition-by: [{name: dt, time: yyyy-MM-dd}, event_type]"
      })
  @Tag("slow")
  void otherLayoutsMoveWithTheirCutOff(String layout) {
    TestPipeline hive =
        TestPipeline.create().configure(TestPipeline.COLUMNS + "retention: {table: 5h}\n" + layout);
    List<Event> events = hive.land(0, Event.of(0, 6, 1, 30));
    hive.ok("load");
    hive.ok("expire");
    pipeline
        .with("RESTATE_URL", SharedHive.url())
        .configure(TestPipeline.COLUMNS + "landing: " + hive.path("landing"));
    pipeline.ok("adopt", "--from-table", hive.table());
    assertThat(pipeline.ok("load").json().get("periods")).isEmpty();
    pipeline.expect(
        Map.of(0, events.stream().filter(event -> event.hour().equals("2017011123")).toList()));
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void rowInThePartitionOfAnotherHourRefusesItsPeriodAlone() {
    TestPipeline hive = TestPipeline.create();
    HandMadeTable.create(hive, "", "string", "'a'='b'");
    List<Event> right = HandMadeTable.insert(hive, 0, Event.of(0, 2, 1));
    HandMadeTable.insert(hive, 1, Event.of(1, 2, 1, 2));
    pipeline.with("RESTATE_URL", SharedHive.url());
    pipeline
        .run("adopt", "--from-table", hive.table())
        .exits(3)
        .says("has another time in event_time");
    pipeline.expect(Map.of(0, right));
  }
}
