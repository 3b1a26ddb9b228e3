package restate.command.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestPipeline;

class JudgeIT {
  private static final String YAML = TestPipeline.COLUMNS;
  private static final String FIRST = Event.period(0);

  private final TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void failedExpectationChangesNothingUntilItIsForced() {
    pipeline.configure(
        YAML + "expect: {max-shrink: 50%, min-rows: 25%, not-null: {play_time_ms: 90%}}");
    List<Event> rows = pipeline.land(0, Event.of(0, 40, 1));
    pipeline.land(5, Event.of(5, 40, 1));
    pipeline.ok("load");

    pipeline.land(0, rows.subList(1, 20));
    pipeline.land(7 * 24, Event.of(7 * 24, 9, 1));
    pipeline.land(
        Event.period(6) + "-1.txt", Event.tsv(Event.of(6, 20, 1)).replaceAll("Z\t\\d+", "Z\t"));

    pipeline
        .run("reprocess", "--process-time", FIRST)
        .exits(3)
        .says("loses 21 of its 40 rows; expect.max-shrink is 50%", "--force --reason");
    assertThat(
            pipeline
                .json("wait", "--event-time", Event.period(-1), "--timeout", "0s")
                .exits(6)
                .out())
        .contains("refused");
    pipeline
        .run("load")
        .exits(3)
        .says("has 9 rows, where 40 is usual", "has no play_time_ms in 20 of its 20 rows");
    pipeline.run("load", "--force").exits(2).says("--reason");
    assertThat(pipeline.query("SELECT * FROM $T")).hasSize(80);

    Crash.at(
        pipeline,
        Progress.Step.COMMIT,
        1,
        "reprocess",
        "--process-time",
        FIRST,
        "--force",
        "--reason",
        "test\ntraffic");
    pipeline.ok("load", "--force", "--reason", "a holiday");

    JsonNode hour = pipeline.ok("history", "--event-time", Event.period(-1)).json();
    assertThat(
            hour.get("runs")
                .valueStream()
                .map(
                    run ->
                        run.get("command").asText()
                            + " "
                            + run.get("rows")
                            + " "
                            + run.get("reason")))
        .containsExactly("load 40 null", "reprocess 19 \"test\\ntraffic\"");
    assertThat(pipeline.run("history").exits(0).out())
        .contains("reason: test\\ntraffic", "reason: a holiday");
    assertThat(
            pipeline
                .ok("changes", "--since-run", "1")
                .json()
                .get("event_hours")
                .valueStream()
                .map(changed -> changed.get("rows_before") + ">" + changed.get("rows")))
        .containsExactly("40>19", "0>20", "0>9");
  }

  @Test
  void withoutTheKeysASmallPeriodIsOnlyAWarning() {
    pipeline.configure(YAML);
    List<Event> rows = pipeline.land(0, Event.of(0, 40, 1));
    pipeline.land(7 * 24, Event.of(7 * 24, 9, 1));
    assertThat(pipeline.ok("load").texts("warnings"))
        .singleElement()
        .asString()
        .contains("where 40 is usual");
    pipeline.land(0, rows.subList(1, 20));
    assertThat(pipeline.ok("reprocess", "--process-time", FIRST).texts("warnings"))
        .singleElement()
        .asString()
        .contains("over half");
    assertThat(pipeline.ok("reprocess", "--process-time", FIRST, "--empty").texts("warnings"))
        .isEmpty();
  }

  @Test
  void columnThatTurnsNullIsRefusedUntilItIsForcedOnce() {
    pipeline.configure(YAML).land(0, Event.of(0, 20, 1));
    pipeline.ok("load");
    IntStream.rangeClosed(1, 5).forEach(this::landWithoutPlayTimes);
    assertThat(
            pipeline
                .json("load")
                .exits(3)
                .says("has no play_time_ms in 20 of its 20 rows")
                .each("periods", "outcome"))
        .hasSize(5)
        .containsOnly("refused");

    pipeline.ok("load", "--process-time", Event.period(5), "--force", "--reason", "it is retired");
    IntStream.rangeClosed(6, 8).forEach(index -> pipeline.land(index, Event.of(index, 20, 1)));
    landWithoutPlayTimes(9);
    assertThat(pipeline.ok("load").each("periods", "outcome")).hasSize(8).containsOnly("loaded");
  }

  @Test
  void fieldOfAStructThatTurnsNullIsRefusedThoughTheStructIsOptional() {
    pipeline.configure(
        "columns: {event_time: timestamp, user: 'struct<id:int,plan:string,note:string>'}\nsource: {extra-columns: ignore}");
    landUsers(0, "plan");
    landUsers(1, "plan");
    pipeline.ok("load");
    landUsers(2, "tier");
    pipeline.run("load").exits(3).says("has no user.plan in 15 of its 30 rows");
    pipeline.ok("load", "--force", "--reason", "plans are retired");
  }

  private void landUsers(int index, String field) {
    String time = "{\"event_time\":\"2017-01-12T01:00:00.00" + index + "Z\"";
    pipeline.land(
        Event.period(index) + "-1.json",
        IntStream.range(0, 15)
            .mapToObj(
                id ->
                    time
                        + "}\n"
                        + time
                        + ",\"user\":{\"id\":"
                        + id
                        + ",\""
                        + field
                        + "\":\"a\"}}\n")
            .collect(joining()));
  }

  private void landWithoutPlayTimes(int index) {
    pipeline.land(
        Event.period(index) + "-1.txt",
        Event.tsv(Event.of(index, 20, 1)).replaceAll("Z\t\\d+", "Z\t"));
  }
}
