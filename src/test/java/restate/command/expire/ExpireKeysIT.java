package restate.command.expire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Expiry removes whole partitions of any keys, and none of another job's rows. */
class ExpireKeysIT {
  private static final String SETTINGS =
      """
      columns: {id: string, event_time: timestamp}
      source: {header: false}
      partition-by: [{name: dt, time: yyyy-MM-dd, type: date}, id]
      retention: {table: 36h}
      """;

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void filesLayoutLosesOnlyRestatesFilesAndAnInterruptedExpiryIsFinished() {
    pipeline.configure(SETTINGS + "layout: files\nlocation: table");
    load();
    Path theirs = TestFiles.write(pipeline.path("table/dt=2017-01-09/id=a/_SUCCESS"), "");

    Crash.at(pipeline, Progress.Step.PUBLISH, 3, "expire");
    pipeline.ok("load");

    assertThat(theirs).exists();
    expectOnly(List.of("dt=2017-01-09/id=a", "dt=2017-01-10/id=a"), List.of("2017-01-10 01:00:00"));
    assertThat(pipeline.rowCountStatistic()).isEqualTo(1);
    assertThat(pipeline.ok("expire").json().get("run").isNull()).isTrue();
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"route: direct", "route: staged", "layout: acid"})
  void cutoffIsRoundedDownToAWholePartition(String way) {
    pipeline.configure(SETTINGS + way);
    load();
    if (way.contains("direct")) {
      pipeline.query("ALTER TABLE $T SET TBLPROPERTIES ('external.table.purge' = 'false')");
    }

    assertThat(pipeline.ok("expire").json().at("/floors/table").asText()).isEqualTo("2017011000");

    expectOnly(
        List.of("dt=2017-01-10/id=a" + (way.contains("route") ? "/process_time=2017011200" : "")),
        List.of("2017-01-10 01:00:00"));
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"layout: files", "route: staged", "layout: acid"})
  void rowsFromBeforeTheAdoptionStay(String way) {
    String columns =
        "(event_time timestamp, process_time string) PARTITIONED BY (dt date, id string)";
    pipeline.query(
        switch (way) {
          case "layout: acid" ->
              "CREATE TABLE $T "
                  + columns
                  + " STORED AS ORC TBLPROPERTIES ('transactional' = 'true')";
          case "layout: files" ->
              "CREATE EXTERNAL TABLE $T "
                  + columns
                  + " STORED AS ORC TBLPROPERTIES ('external.table.purge' = 'true')";
          default ->
              "CREATE TABLE $T (event_time timestamp) PARTITIONED BY (dt date, id string, process_time string) STORED AS ORC";
        });
    pipeline.query(
        way.contains("route")
            ? "INSERT INTO $T PARTITION (dt='2017-01-09', id='a', process_time='2017010900') VALUES ('2017-01-09 05:00:00')"
            : "INSERT INTO $T PARTITION (dt='2017-01-09', id='a') VALUES ('2017-01-09 05:00:00', NULL)");
    pipeline.configure(SETTINGS + way).ok("adopt", "--since", Event.period(0));
    load();

    pipeline.ok("expire");

    assertThat(times()).containsExactly("2017-01-09 05:00:00", "2017-01-10 01:00:00");
    pipeline.ok("verify");
    pipeline
        .run("erase", "--column", "id", "--value", "a", "--reason", "test")
        .exits(6)
        .says("dt=2017-01-09/id=a");
    assertThat(times()).containsExactly("2017-01-09 05:00:00");
    assertThat(pipeline.partitions()).noneMatch(name -> name.startsWith("dt=2017-01-10"));
  }

  @Test
  @Tag("slow")
  void partitionsOfTimesThatOnlyAnotherJobHasAreLeftAlone() {
    pipeline.query(
        "CREATE EXTERNAL TABLE $T (event_time timestamp) PARTITIONED BY (dt date, id string) STORED AS ORC");
    pipeline.query("ALTER TABLE $T ADD PARTITION (dt='2016-05-05', id='a')");
    pipeline.configure(SETTINGS + "layout: files").ok("adopt", "--since", Event.period(0));
    load();

    pipeline.ok("expire");

    expectOnly(List.of("dt=2016-05-05/id=a", "dt=2017-01-10/id=a"), List.of("2017-01-10 01:00:00"));
  }

  private void load() {
    pipeline.land(
        Event.period(0) + "-1.txt",
        "a\t2017-01-10T01:00:00Z\na\t2017-01-09T23:00:00Z\nb/c\t2017-01-09T01:00:00Z\n\t2017-01-08T01:00:00Z\n");
    pipeline.ok("load");
  }

  private void expectOnly(List<String> partitions, List<String> times) {
    assertThat(pipeline.partitions()).isEqualTo(partitions);
    pipeline.query("MSCK REPAIR TABLE $T SYNC PARTITIONS");
    assertThat(pipeline.partitions()).isEqualTo(partitions);
    assertThat(times()).isEqualTo(times);
  }

  private List<String> times() {
    return pipeline
        .query("SELECT CAST(event_time AS string) AS t FROM $T")
        .findValuesAsText("t")
        .stream()
        .sorted()
        .toList();
  }
}
