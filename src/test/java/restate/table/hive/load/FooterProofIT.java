package restate.table.hive.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A load proves its counts from ORC footers, and has Hive count when those do not confirm them. */
class FooterProofIT {
  private static final String FIRST_HOUR =
      "event_year='2017', event_month='01', event_day='11', event_hour='22', process_time='2017011200'";

  private final TestPipeline pipeline = TestPipeline.create();
  private final List<Event> events = pipeline.land(0, Event.of(0, 6, 1, 1, 2));

  /** What happens to the table between the last statement and the proof. */
  enum Fault {
    FILE_LOST,
    FILE_DOUBLED,
    FILES_SWAPPED,
    PARTITION_DROPPED,
    PARTITION_MOVED,
    PARTITION_ADDED
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "staged"})
  void soundLoadStartsNoCount(String route) {
    try (ChildProcess load = pipeline.start("load", "--verbose", "--route", route)) {
      assertThat(load.end().exits(0).says("EXPLAIN EXTENDED").err())
          .doesNotContain("SELECT event_number");
    }
    pipeline.expect(Map.of(0, events));
  }

  @ParameterizedTest
  @EnumSource
  void faultIsFoundAndTheNextRunMendsIt(Fault fault) {
    CommandResult outcome =
        pipeline.run(
            (step, subject) -> {
              if (step == Progress.Step.COUNT) {
                TestFiles.unchecked(() -> cause(fault, pipeline.dataFiles()));
              }
            },
            "load",
            "--route",
            "direct",
            "--json");
    assertThat(outcome.exits(4).errorCode()).isEqualTo("count-mismatch");
    pipeline.ok("load", "--route", "direct");
    pipeline.expect(Map.of(0, events));
  }

  private Object cause(Fault fault, List<Path> files) throws IOException {
    Path one = files.get(0);
    Path other = files.get(1);
    Path outside = Files.createDirectories(pipeline.path("outside"));
    return switch (fault) {
      case FILE_LOST -> Files.deleteIfExists(one);
      case FILE_DOUBLED -> Files.copy(one, one.resolveSibling("copy"));
      case FILES_SWAPPED -> {
        byte[] bytes = Files.readAllBytes(one);
        yield List.of(Files.write(one, Files.readAllBytes(other)), Files.write(other, bytes));
      }
      case PARTITION_DROPPED ->
          pipeline.query("ALTER TABLE $T DROP PARTITION (" + FIRST_HOUR + ")");
      case PARTITION_MOVED ->
          pipeline.query(
              "ALTER TABLE $T PARTITION (" + FIRST_HOUR + ") SET LOCATION 'file:" + outside + "'");
      case PARTITION_ADDED -> {
        Files.copy(one, outside.resolve("copy"));
        yield pipeline.query(
            "ALTER TABLE $T ADD PARTITION ("
                + FIRST_HOUR.replace("'22'", "'05'")
                + ") LOCATION 'file:"
                + outside
                + "'");
      }
    };
  }
}
