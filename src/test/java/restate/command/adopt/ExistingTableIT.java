package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class ExistingTableIT {
  private static final String P = "2017011200";

  private TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {
        "\"\", timestamp, 'transactional'='false'",
        "EXTERNAL, string, 'external.table.purge'='false'",
        "EXTERNAL, timestamp, 'external.table.purge'='true'"
      })
  @Tag("slow")
  void handMadeTableIsReprocessedAndAdoptedWithFlagsAlone(
      String kind, String timeType, String properties) {
    HandMadeTable.create(pipeline, kind, timeType, properties);
    HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 5));
    List<Event> kept = pipeline.land(1, HandMadeTable.insert(pipeline, 1, Event.of(1, 3, 1)));
    List<Event> fixed = pipeline.land(0, Event.of(0, 4, 1, 2));
    TestFiles.delete(pipeline.path("restate.yaml"));

    withFlags("load").exits(3).says("restate adopt", "restate reprocess");
    assertThat(withFlags("reprocess", "--process-time", P).exits(0).each("periods", "rows_before"))
        .containsExactly("3");
    assertThat(withFlags("adopt").exits(0).each("periods", "process_time"))
        .containsExactly("2017011201");
    assertThat(withFlags("load").exits(0).each("periods", "rows")).isEmpty();

    // Files that the drop had left behind would come back with their partition.
    pipeline.query(
        "ALTER TABLE $T ADD PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='19', process_time='"
            + P
            + "')");
    pipeline.expect(Map.of(0, fixed, 1, kept));
    withFlags("verify").exits(0);
  }

  @Test
  void valueThatTheTextTableCannotHoldIsRefused() {
    HandMadeTable.create(pipeline, "EXTERNAL", "string", "'a'='b'");
    pipeline.land(P + "-1.txt", "a,b\tk\t2017-01-11T21:01:43.588Z\t1\t1\n");
    pipeline.land("2017011201-1.txt", "ab\tk\t2017-01-11T23:01:43.588+02:00\t1\t1\n");

    pipeline.run("load").exits(3).says("device_id is \"a,b\"", "does not escape");

    assertThat(pipeline.query("SELECT event_time FROM $T"))
        .hasToString("[{\"event_time\":\"2017-01-11 21:01:43.588\"}]");
  }

  @Test
  void disagreementWithHiveIsAConfigurationError() {
    HandMadeTable.create(pipeline, "EXTERNAL", "timestamp", "'a'='b'");
    pipeline.land(0, Event.of(0, 3, 1));

    pipeline.configure(
        TestPipeline.COLUMNS.replace("play_time_ms: bigint", "play_time_ms: string"));
    pipeline.run("load").exits(2).says("play_time_ms is bigint in the table and string in columns");
    pipeline
        .configure(TestPipeline.COLUMNS + "grain: day")
        .run("load")
        .exits(2)
        .says("partition keys");
    pipeline.configure("").run("load", "--event-time", "when").exits(2).says("no column \"when\"");
    pipeline
        .run("load", "--table", "no_such_table")
        .exits(2)
        .says("no table default.no_such_table");
  }

  @Test
  void adoptedPeriodKeepsTheRowsThatItsFilesLack() {
    pipeline = TestPipeline.inMemory();
    HandMadeTable.create(pipeline);
    List<Event> rows = HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 1));
    pipeline.land(0, rows.subList(0, 2));

    assertThat(pipeline.ok("adopt").texts("warnings"))
        .singleElement()
        .asString()
        .contains("No file at hand gives 1 row");
    pipeline.run("reprocess", "--process-time", P).exits(3).says("--missing drop");
    pipeline.land(P + "-2.txt", Event.tsv(rows.subList(2, 3)));

    pipeline.ok("load");
    pipeline.expect(Map.of(0, rows));
  }

  @Test
  @Tag("slow")
  void periodThatWasAdoptedWithoutFilesTakesAStraggler() {
    HandMadeTable.create(pipeline, "EXTERNAL", "timestamp", "'a'='b'");
    List<Event> rows = HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 1));
    assertThat(pipeline.ok("adopt").json().findValuesAsText("name")).isEmpty();
    List<Event> straggler = pipeline.land(0, Event.of(0, 2, 4));

    pipeline.run("reprocess", "--process-time", P).exits(3).says("--missing drop");
    pipeline.ok("load");

    pipeline.expect(Map.of(0, Event.both(rows, straggler)));
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void rowsOfAnotherKindOfPeriodAreRefused() {
    HandMadeTable.create(pipeline, "EXTERNAL", "timestamp", "'a'='b'");
    HandMadeTable.insert(pipeline, 0, Event.of(0, 1, 1));
    pipeline.query(
        "ALTER TABLE $T ADD PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='19', process_time='20170112')");

    pipeline.run("adopt").exits(3).says("20170112 was refused", "not a period of");
  }

  private CommandResult withFlags(String... args) {
    List<String> all = new ArrayList<>(List.of(args));
    all.addAll(List.of("--table", pipeline.table(), "--landing", "landing", "--state", "state"));
    return pipeline.json(all.toArray(String[]::new));
  }
}
