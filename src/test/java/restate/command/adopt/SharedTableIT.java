package restate.command.adopt;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A table with its own keys and no process time, which another job has filled. */
class SharedTableIT {
  private static final String[] ADOPT = {"adopt", "--since", Event.period(1)};
  private static final String THEIRS = "null theirs 1";

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void rowsJoinTheOtherJobsInItsPartition() {
    checkTakenOn("EXTERNAL", "PARQUET");
  }

  @ParameterizedTest
  @Tag("slow")
  @CsvSource(
      quoteCharacter = '"',
      value = {"EXTERNAL, ORC", "\"\", ORC TBLPROPERTIES ('transactional'='true')"})
  void otherFormatsAndLayoutsAreTakenOnToo(String kind, String format) {
    checkTakenOn(kind, format);
  }

  @Test
  @Tag("slow")
  void draftedConfigurationTakesTheTableOnAndSurvivesItsLedger() {
    create("EXTERNAL", "PARQUET");
    TestFiles.delete(pipeline.path("restate.yaml"));
    assertThat(pipeline.run("init", "--table", pipeline.table(), "--state", "state").exits(0).out())
        .contains("restate adopt --since P");
    assertThat(pipeline.path("restate.yaml"))
        .content()
        .contains(
            "- {name: dt, time: yyyy-MM-dd}",
            "- {name: hr, time: HH, type: int}",
            "layout: files",
            "stored-as: parquet");
    pipeline.land(1, List.of(new Event("theirs", "k", Event.start(-1), 1, 1)));
    pipeline.run("load").exits(2).says("another job's rows", "adopt --since P");
    pipeline.run("adopt").exits(2).says("adopt --since P");
    assertThat(pipeline.run("doctor").exits(6).out()).contains("adopt --since P");
    pipeline.run(ADOPT).exits(2).says("the other job has loaded period");
    List<Event> ours = pipeline.land(1, Event.of(1, 3, 2));
    pipeline.ok("adopt", "--since", Event.period(1), "--dry-run");
    assertThat(pipeline.query("DESCRIBE $T").findValuesAsText("col_name"))
        .doesNotContain("process_time");
    pipeline.ok(ADOPT);
    pipeline.ok("load");

    TestFiles.delete(pipeline.path("state"));
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("adopt");
    pipeline.ok("doctor");
    pipeline.configure(TestPipeline.COLUMNS.replace("}", ", added: string}"));
    pipeline.land(Event.period(2) + "-1.txt", "late\tk\t2017-01-11T23:30:00Z\t7\t7\tnew\n");
    pipeline.ok("load");

    assertThat(
            pipeline
                .query("SELECT added FROM $T WHERE device_id = 'late'")
                .findValuesAsText("added"))
        .containsExactly("new");
    assertThat(rows()).hasSize(ours.size() + 2).contains(THEIRS);
    pipeline.ok("verify", "--deep");
    pipeline
        .neighbour()
        .configure("")
        .run("adopt", "--from-table", pipeline.table())
        .exits(2)
        .says("--since " + Event.period(1));
  }

  @Test
  @Tag("slow")
  void partitionInAnotherFolderRefusesItsPeriodAlone() {
    create("EXTERNAL", "PARQUET");
    pipeline.query(
        "ALTER TABLE $T ADD PARTITION (dt='2017-01-11', hr=22) LOCATION 'file:"
            + pipeline.path("elsewhere")
            + "'");
    pipeline.land(1, Event.of(1, 3, 3));
    pipeline.land(2, Event.of(2, 2, 0));
    pipeline.ok(ADOPT);

    pipeline.run("load").exits(3).says("dt=2017-01-11/hr=22", "elsewhere", "SET LOCATION");

    assertThat(rows()).hasSize(3);
    assertThat(pipeline.tableFolder("").resolve("dt=2017-01-11/hr=22")).doesNotExist();
    pipeline.ok("verify");
  }

  @Test
  @Tag("slow")
  void defaultPartitionTakesRowsAndAFileByHandGetsARemedy() {
    pipeline.query(
        "CREATE EXTERNAL TABLE $T (device_id string, event_time timestamp, play_time_ms bigint, buffer_time_ms bigint)"
            + " PARTITIONED BY (day date, event_type string) STORED AS PARQUET");
    pipeline.query(
        "INSERT INTO $T VALUES ('theirs', '2017-01-11 23:00:00', 1, 1, '2017-01-11', NULL)");
    pipeline.land(1, List.of(new Event("ours", "", Event.start(-1), 2, 2)));
    pipeline.ok(ADOPT);
    pipeline.ok("load");
    assertThat(rows()).containsExactlyInAnyOrder(THEIRS, Event.period(1) + " ours 2");

    pipeline.query(
        "INSERT INTO $T VALUES ('by hand', '2017-01-02 03:00:00', 1, 1, '"
            + Event.period(1)
            + "', '2017-01-02', 'k')");
    assertThat(pipeline.run("verify").exits(6).out())
        .contains("move the files at fault")
        .doesNotContain("DELETE");
    assertThat(
            pipeline.query(
                "SELECT DISTINCT INPUT__FILE__NAME FROM $T WHERE process_time = '"
                    + Event.period(1)
                    + "'"))
        .hasSize(2);
    TestFiles.files(pipeline.tableFolder("").resolve("day=2017-01-02")).forEach(TestFiles::delete);
    pipeline.ok("reprocess", "--process-time", Event.period(1));
    pipeline.ok("verify", "--deep");
  }

  private void checkTakenOn(String kind, String format) {
    create(kind, format);
    List<Path> files = pipeline.dataFiles();
    pipeline.land(0, Event.of(0, 3, 1));
    List<Event> ours = pipeline.land(1, Event.of(1, 4, 1, 2));

    pipeline.run("load").exits(2).says("adopt --since P");
    pipeline.ok(ADOPT);
    pipeline.ok("load");

    List<String> wanted = new ArrayList<>(List.of(THEIRS));
    ours.forEach(event -> wanted.add(Event.period(1) + " " + event.device() + " " + event.play()));
    assertThat(rows()).containsExactlyInAnyOrderElementsOf(wanted);
    pipeline.ok("verify", "--deep");
    pipeline.ok("reprocess", "--process-time", Event.period(1), "--empty");
    assertThat(rows()).containsExactly(THEIRS);
    assertThat(files).isNotEmpty().allMatch(Files::exists);
  }

  private void create(String kind, String format) {
    pipeline.query(
        "CREATE "
            + kind
            + " TABLE $T (device_id string, event_type string, event_time timestamp, play_time_ms bigint, buffer_time_ms bigint)"
            + " PARTITIONED BY (dt string, hr int) STORED AS "
            + format);
    pipeline.query(
        "INSERT INTO $T PARTITION (dt='2017-01-11', hr=23) VALUES ('theirs', 'k', '2017-01-11 23:00:00', 1, 1)");
  }

  private List<String> rows() {
    return pipeline
        .query("SELECT * FROM $T")
        .valueStream()
        .map(
            row ->
                Stream.of("process_time", "device_id", "play_time_ms")
                    .map(name -> row.get(name).asText())
                    .collect(joining(" ")))
        .toList();
  }
}
