package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Rows that no archived file gives can be brought back after they have been replaced. */
class RowsByHandIT {
  private static final String P = "2017011200";
  private static final String[] REPROCESS = {"reprocess", "--process-time", P};
  private static final String[] ROLLBACK = {"rollback", "--process-time", P};

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  @Tag("slow")
  void periodThatTheLedgerLacksComesBackThoughTheReprocessWasInterrupted() {
    HandMadeTable.create(pipeline, "EXTERNAL", "timestamp", "'a'='b'");
    List<Event> byHand = HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 5));
    List<Event> fixed = pipeline.land(0, Event.of(0, 4, 1));

    Crash.at(pipeline, Progress.Step.COUNT, 1, REPROCESS);
    pipeline.ok("load");
    pipeline.expect(Map.of(0, fixed));

    pipeline.ok(ROLLBACK);
    pipeline.expect(Map.of(0, byHand));
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  void valuesChangedInALoadedPeriodComeBack(RouteAndLayout setup) {
    assumeFalse(setup == RouteAndLayout.FILES, "rows in a file that Hive wrote are refused there");
    pipeline.configure(setup.configuration());
    List<Event> loaded = pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    pipeline.query(setup.isAcid() ? "UPDATE $T SET play_time_ms = -7" : overwriteByHand("23"));

    assertThat(pipeline.ok(REPROCESS).texts("warnings"))
        .anyMatch(text -> text.contains("3 rows that no file gives"));
    pipeline.expect(Map.of(0, loaded));

    pipeline.ok(ROLLBACK);
    assertThat(pipeline.query("SELECT play_time_ms FROM $T").findValuesAsText("play_time_ms"))
        .containsExactly("-7", "-7", "-7");
  }

  /** A MERGE that joined every old row with every new one would take hours at this size. */
  @ParameterizedTest
  @Tag("slow")
  @Timeout(600)
  @ValueSource(strings = {"layout: acid", "stored-as: parquet"})
  void valueChangedInALargePeriodComesBack(String kind) {
    pipeline.configure(TestPipeline.COLUMNS + kind);
    List<Event> late = Event.of(0, 1, 2);
    pipeline.land(0, Event.both(Event.of(0, 200_001, 1), late));
    pipeline.ok("load");
    pipeline.query(
        kind.contains("acid")
            ? "UPDATE $T SET play_time_ms = -7 WHERE event_hour = '22'"
            : overwriteByHand("22"));

    assertThat(pipeline.ok(REPROCESS).texts("warnings"))
        .anyMatch(text -> text.contains("that no file gives"));
    pipeline.ok(ROLLBACK);

    assertThat(
            pipeline
                .query("SELECT play_time_ms FROM $T WHERE event_hour = '22'")
                .findValuesAsText("play_time_ms"))
        .containsExactly("-7");
  }

  @Test
  void periodWhoseChangedRowsHiveCannotReadIsRefusedAlone() {
    pipeline.land(0, Event.of(0, 4, 1, 2));
    pipeline.land(5, Event.of(5, 2, 1));
    pipeline.ok("load");
    pipeline.query(overwriteByHand("22"));
    pipeline.dataFiles().stream()
        .filter(file -> file.toString().contains("event_hour=23"))
        .forEach(file -> TestFiles.write(file, "no longer ORC"));

    pipeline.run("reprocess", "--all").exits(3).says("cannot be read", "DROP PARTITION");

    assertThat(
            pipeline
                .query("SELECT play_time_ms FROM $T WHERE event_hour = '22'")
                .findValuesAsText("play_time_ms"))
        .containsExactly("-7", "-7");
    pipeline
        .run("rollback", "--process-time", Event.period(5), "--to-version", "3")
        .exits(2)
        .says("2 versions");
  }

  @Test
  void extraRowsThatAStragglerReplacesComeBack() {
    TestPipeline inMemory = TestPipeline.inMemory();
    List<Event> loaded = inMemory.land(0, Event.of(0, 3, 1));
    inMemory.ok("load");
    List<Event> byHand = HandMadeTable.insert(inMemory, 0, Event.of(0, 2, 5));
    inMemory.land(P + "-2.txt", Event.tsv(Event.of(0, 4, 2)));
    inMemory.ok("load");

    inMemory.ok(ROLLBACK);

    inMemory.expect(Map.of(0, Event.both(loaded, byHand)));
  }

  @Test
  void periodWhoseFilesHaveExpiredComesBack() {
    TestPipeline inMemory = TestPipeline.inMemory();
    inMemory.configure(TestPipeline.COLUMNS + "retention: {archive: 1h}");
    Map<Integer, List<Event>> loaded =
        Map.of(0, inMemory.land(0, Event.of(0, 3, 1)), 4, inMemory.land(4, Event.of(4, 3, 1)));
    inMemory.ok("load");
    inMemory.ok("expire");
    TestFiles.delete(inMemory.path("landing/" + P + "-1.txt"));

    inMemory.ok("reprocess", "--process-time", P, "--empty");
    inMemory.ok(ROLLBACK);

    inMemory.expect(loaded);
  }

  @Test
  @Tag("slow")
  void rowWithoutAnEventTimeIsKeptAsAReject() {
    HandMadeTable.create(pipeline, "EXTERNAL", "string", "'a'='b'");
    pipeline.query(
        "INSERT INTO $T PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='23', process_time='2017011200')"
            + " VALUES ('timeless', 'k', NULL, 1, 1), ('d', 'k', '2017-01-11T23:00:00Z', 1, 1)");
    pipeline.land(0, Event.of(0, 4, 1));

    pipeline.ok(REPROCESS);
    pipeline.ok(ROLLBACK);

    assertThat(pipeline.query("SELECT device_id FROM $T").findValuesAsText("device_id"))
        .containsExactly("d");
    assertThat(pipeline.ok("rejects", "--process-time", P).out()).contains("timeless");
  }

  @Test
  @Tag("slow")
  void damagedDataFileDoesNotPreventTheReprocessThatMendsIt() {
    List<Event> loaded = pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    pipeline.dataFiles().forEach(file -> TestFiles.write(file, "no longer ORC"));

    pipeline.ok(REPROCESS);

    pipeline.expect(Map.of(0, loaded));
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"route: direct", "layout: acid", "stored-as: parquet"})
  void ordinaryReprocessReadsNoRowOfTheTable(String kind) {
    pipeline.configure(TestPipeline.COLUMNS + kind).land(0, Event.of(0, 3, 1, 2));
    pipeline.ok("load");
    pipeline.land(1, Event.of(1, 3, 2));
    pipeline.ok("load");

    try (ChildProcess run = pipeline.start("reprocess", "--process-time", P, "--verbose")) {
      assertThat(run.end().exits(0).says("EXPLAIN EXTENDED").err())
          .doesNotContain("SELECT period_key", "SELECT CAST")
          .matches(log -> !kind.contains("direct") || !log.contains("SELECT event_number"));
    }
    pipeline.run("rollback", "--process-time", P, "--to-version", "3").exits(2).says("2 versions");
  }

  private static String overwriteByHand(String hour) {
    return "INSERT OVERWRITE TABLE $T PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='"
        + hour
        + "', process_time='2017011200')"
        + " SELECT device_id, event_type, event_time, -7, buffer_time_ms FROM $T WHERE event_hour = '"
        + hour
        + "'";
  }
}
