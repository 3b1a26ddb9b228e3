package restate.table.hive.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.report.Progress;
import restate.storage.Location;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** What only one route has to mind. */
class RouteLimitsIT {

  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "|STORED AS TEXTFILE|not stored as ORC or Parquet",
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
  void removedClusterRouteNamesItsSuccessor() {
    pipeline.run("load", "--route", "cluster").exits(2).says("removed", "read-on: yarn");
    pipeline.configure(TestPipeline.COLUMNS + "route: cluster");
    pipeline.run("load").exits(2).says("removed", "read-on: yarn");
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
