package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.PartitionKey;
import restate.report.Progress;
import restate.testing.Database;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.HandMadeTable;
import restate.testing.Postgres;
import restate.testing.SameRows;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Hive 3.1.3 on Java 8 and MapReduce, without transactions, in a zone that is not UTC. */
@Tag("clusters")
class Hive3IT {

  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};
  private static Hive3 server;

  private final TestPipeline pipeline = TestPipeline.on(server.url);

  @BeforeAll
  static void start() {
    server = new Hive3(Map.of());
    assertThat(TestPipeline.on(server.url).run("doctor").exits(0).out())
        .contains("Hive 3.1.3", "takes no locks");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet", "textfile"})
  void loadsReprocessesAndRollsBack(String format) {
    pipeline.configure(TestPipeline.COLUMNS + "stored-as: " + format);
    List<Event> other = pipeline.land(1, Event.of(1, 5, 2));

    Servers.loadAndReprocess(pipeline);
    pipeline.ok("rollback", "--process-time", "2017011200");

    pipeline.expect(Map.of(0, Event.of(0, 9, 1, 2, 3), 1, other));
  }

  /** Hive 3 does not say how many rows it wrote. */
  @ParameterizedTest
  @ValueSource(strings = {"stored-as: orc", "stored-as: parquet"})
  void correctionWithEqualCountsIsProvedRowByRow(String how) {
    pipeline.configure(
        TestPipeline.COLUMNS + "replace: overwrite\nsource: {archive: move}\n" + how);
    List<Event> first = pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.ok("load");
    List<Event> corrected = pipeline.land(0, Event.withOtherValues(first));
    pipeline.ok(REPROCESS);
    pipeline.expect(Map.of(0, corrected));

    pipeline
        .run(
            (step, subject) -> {
              if (step == Progress.Step.INTENT) {
                TestFiles.files(pipeline.path("state/staging")).forEach(TestFiles::delete);
              }
            },
            "rollback",
            "--process-time",
            "2017011200",
            "--route",
            "staged")
        .exits(4)
        .says("has not read the staged files");
  }

  @Test
  void exportedWindowsDoNotMoveWithTheServersZone() {
    try (Postgres postgres = new Postgres(false)) {
      pipeline
          .with("DB_PASSWORD", Database.PASSWORD)
          .configure(
              TestPipeline.COLUMNS
                  + "rollups: {r: {window: fixed 1h, measures: {n: count(*)}, export: "
                  + postgres.export("r", "")
                  + "}}");
      pipeline.land(0, Event.of(0, 3, 1));
      pipeline.ok("load");
      assertThat(postgres.sql("SELECT * FROM r"))
          .containsExactly("2017-01-11 23:00:00|2017-01-12 00:00:00|3");
      pipeline.ok("verify");
    }
  }

  @Test
  void allRoutesGiveTheSameRows() {
    SameRows.check(server.url, 1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "route: direct\nreplace: drop",
        "route: direct\nstored-as: parquet",
        "layout: files"
      })
  void directRouteReplacesItsFiles(String way) {
    pipeline.configure(TestPipeline.COLUMNS + way);
    Servers.loadAndReprocess(pipeline);
    assertThat(pipeline.dataFiles()).hasSameSizeAs(pipeline.partitions());
    assertThat(pipeline.rowCountStatistic()).isEqualTo(pipeline.query("SELECT 1 FROM $T").size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"route: staged", "layout: files"})
  void tableHasItsOwnKeysAndTheDefaultPartition(String way) {
    pipeline.configure(
        TestPipeline.COLUMNS + way + "\npartition-by: [{name: dt, type: date}, buffer_time_ms]");
    pipeline.land(
        "2017011200-1.txt", "a\tk\t2017-01-11T23:00:00Z\t1\t\nb\tk\t2017-01-11T22:00:00Z\t2\t5\n");
    pipeline.ok("load");
    assertThat(pipeline.partitions())
        .hasSize(2)
        .anyMatch(name -> name.startsWith("dt=2017-01-11/buffer_time_ms=" + PartitionKey.NULL));

    List<Event> fixed = pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok(REPROCESS);
    pipeline.expect(Map.of(0, fixed));
    assertThat(pipeline.partitions()).hasSize(3);
    pipeline.ok("verify", "--deep");
  }

  @Test
  void droppedFilesAreGoneThoughPurgeIsIgnored() {
    HandMadeTable.create(pipeline, "EXTERNAL", "string", "'external.table.purge'='true'");
    HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 5));
    HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 6));
    pipeline.ok("adopt");
    List<Event> fixed = pipeline.land(0, Event.of(0, 7, 1));

    pipeline.ok(REPROCESS);

    pipeline.query("MSCK REPAIR TABLE $T");
    pipeline.expect(Map.of(0, fixed));
  }

  @Test
  void unknownOutcomeIsRecoveredWithoutLocks() throws IOException {
    pipeline.land(0, Event.of(0, 6, 1, 2));
    try (FaultyProxy proxy = new FaultyProxy(server.url)) {
      pipeline.with("RESTATE_URL", proxy.url());
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");
      pipeline.run("load").exits(4);
      List<Event> fixed = pipeline.land(0, Event.of(0, 5, 1, 3));

      pipeline.ok(REPROCESS);

      pipeline.ok("verify");
      pipeline.expect(Map.of(0, fixed));
    }
  }
}
