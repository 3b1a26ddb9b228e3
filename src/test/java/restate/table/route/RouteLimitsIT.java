package restate.table.route;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.report.Progress;
import restate.storage.Location;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** What only one route has to mind. */
class RouteLimitsIT {
  private static final String CLUSTER =
      TestPipeline.COLUMNS + "route: cluster\nsource: {archive: move, redelivery: warn}";

  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "|STORED AS PARQUET|not stored as ORC",
        "|CLUSTERED BY (id) INTO 2 BUCKETS STORED AS ORC|buckets",
        "NOT NULL|STORED AS ORC TBLPROPERTIES ('transactional'='true')|transactional",
      })
  void directRefusesATableThatOnlyHiveCanWrite(String constraint, String storage, String why) {
    pipeline.configure("route: direct");
    pipeline.query(
        "CREATE TABLE $T (id string "
            + Strings.nullToEmpty(constraint)
            + ", event_time timestamp) PARTITIONED BY (event_year string, event_month string,"
            + " event_day string, event_hour string, process_time string) "
            + storage);
    pipeline.land("2017011200-1.txt", "a\t2017-01-11T21:01:43Z\n");

    pipeline.run("load").exits(2).says(why, "route: staged");
    assertThat(pipeline.run("doctor").exits(6).out()).contains(why);
  }

  @Test
  @Tag("slow")
  void directFilesAreCompressedAndFollowTheTablesProperties() throws IOException {
    pipeline.configure(TestPipeline.COLUMNS + "route: direct");
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    pipeline.query("ALTER TABLE $T SET TBLPROPERTIES ('orc.compress' = 'ZLIB')");
    pipeline.land(1, Event.of(1, 3, 1));
    pipeline.ok("load");

    List<String> kinds = new ArrayList<>();
    for (Path file : pipeline.dataFiles()) {
      Location at = TestLocations.of(file);
      OrcFile.ReaderOptions options =
          OrcFile.readerOptions(new Configuration()).filesystem(at.fileSystem());
      try (Reader reader = OrcFile.createReader(at.path(), options)) {
        kinds.add(reader.getCompressionKind() + " " + reader.getSchema().getFieldNames().get(0));
      }
    }
    assertThat(kinds).containsExactlyInAnyOrder("SNAPPY device_id", "ZLIB device_id");
  }

  @Test
  void clusterNeedsToMoveFiles() {
    pipeline.run("load", "--route", "cluster").exits(2).says("source.archive: move");
  }

  @Test
  void clusterLeavesToTheClientWhatHadoopWouldMisread() {
    pipeline.configure(CLUSTER);
    List<Event> all = new ArrayList<>();
    for (String name : List.of("plain one.txt", "[ab]*.txt", "text.gz")) {
      List<Event> events = Event.of(0, name.length(), 1);
      pipeline.land("2017011200-" + name, Event.tsv(events));
      all.addAll(events);
    }
    pipeline.land("2017011200-empty.txt", "");

    assertThat(pipeline.ok("load").texts("warnings"))
        .hasSize(2)
        .allMatch(warning -> warning.contains("misread its path"));
    pipeline.expect(Map.of(0, all));
  }

  @Test
  @Tag("slow")
  void clusterFileThatChangesWhileHiveReadsItIsPending() {
    pipeline.configure(CLUSTER);
    pipeline.land(0, Event.of(0, 3, 1));
    List<Event> grown = Event.of(0, 5, 1);

    CommandResult first =
        pipeline.run(when(Progress.Step.READ, () -> pipeline.land(0, grown)), "load", "--json");

    assertThat(first.exits(0).each("pending", "file")).containsExactly("2017011200-1.txt");
    pipeline.ok("load");
    pipeline.expect(Map.of(0, grown));
  }

  @Test
  @Tag("slow")
  void clusterFileThatChangesAfterHiveHasReadItIsNotArchivedAsTheOldOne() {
    pipeline.configure(CLUSTER);
    pipeline.land(0, Event.of(0, 3, 1));
    List<Event> grown = Event.of(0, 5, 1);

    pipeline
        .run(when(Progress.Step.INTENT, () -> pipeline.land(0, grown)), "load")
        .exits(4)
        .says("changed just after it was read", "reprocess");

    pipeline.ok("reprocess", "--process-time", "2017011200");
    pipeline.expect(Map.of(0, grown));
    pipeline.ok("verify");
  }

  private static Progress when(Progress.Step wanted, Runnable action) {
    return (step, subject) -> {
      if (step == wanted) {
        action.run();
      }
    };
  }

  @Test
  @Tag("slow")
  void clusterRouteKeepsItsMovedFilesWhenHiveFailsOnABatch() {
    TestPipeline moving = TestPipeline.create().configure(RouteAndLayout.CLUSTER.configuration());
    Map<Integer, List<Event>> events =
        Map.of(0, moving.land(0, Event.of(0, 3, 1)), 1, Event.of(1, 3, 1));
    Path original = TestFiles.write(moving.path("elsewhere.txt"), Event.tsv(events.get(1)));
    TestFiles.unchecked(
        () ->
            Files.createSymbolicLink(
                moving.path("landing/2017011201-1.txt"), Path.of("../elsewhere.txt")));
    AtomicInteger counts = new AtomicInteger();

    CommandResult load =
        moving.run(
            (step, subject) -> {
              if (step == Progress.Step.COUNT && counts.incrementAndGet() == 1) {
                moving.query("ALTER TABLE $T DROP PARTITION (process_time='2017011200')");
              }
            },
            "load",
            "--json");

    assertThat(load.exits(0).each("periods", "outcome")).containsExactly("loaded", "loaded");
    moving.expect(events);
    TestFiles.delete(original);
    moving.ok("verify");
  }

  @Test
  @Tag("slow")
  void rebuiltLedgerDoesNotSweepAwayTheFilesThatItAdopted() {
    TestPipeline direct = TestPipeline.create().configure(TestPipeline.COLUMNS + "route: direct");
    List<Event> first = direct.land(0, Event.of(0, 3, 1));
    Crash.at(direct, Progress.Step.COUNT, 1, "load");
    TestFiles.delete(direct.path("state/ledger"));
    direct.ok("adopt");

    List<Event> second = direct.land(1, Event.of(1, 3, 1));
    direct.ok("load");

    direct.expect(Map.of(0, first, 1, second));
  }
}
