package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.LockGap;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A long run gives way between batches, and must look again afterwards. */
class BackfillIT {
  private static final String LATE = Event.period(LockGap.LATE_PERIOD);
  private static final String[] WAITING_LOAD = {
    "load", "--process-time", LATE, "--lock-wait", "5m"
  };

  private final TestPipeline pipeline = TestPipeline.inMemory();
  private final List<Event> late =
      pipeline.land(LockGap.LATE_PERIOD, Event.of(LockGap.LATE_PERIOD, 2, 1));
  private final List<Event> straggler = Event.of(LockGap.LATE_PERIOD, 3, 1);

  @Test
  void longBackfillLetsAWaitingRunInBetweenBatches() {
    pipeline.configure(TestPipeline.COLUMNS);
    Map<Integer, List<Event>> table = new HashMap<>(Map.of(LockGap.LATE_PERIOD, late));
    IntStream.range(0, LockGap.LATE_PERIOD)
        .forEach(index -> table.put(index, pipeline.land(index, Event.of(index, 2, 1))));

    CommandResult backfill =
        LockGap.during(
            pipeline,
            () -> assertThat(pipeline.ok(WAITING_LOAD).json().get("run").asInt()).isEqualTo(2),
            "load");

    assertThat(backfill.exits(0).json().get("run").asInt()).isEqualTo(3);
    assertThat(backfill.each("periods", "outcome")).hasSize(49);
    pipeline.expect(table);
  }

  @Test
  void stragglerThatIsLoadedInTheGapIsNotDroppedAsMissing() {
    pipeline.ok("load");
    LockGap.landEmptyFiles(pipeline, 0, "1.txt");

    LockGap.during(
            pipeline,
            () -> {
              pipeline.land(LATE + "-2.txt", Event.tsv(straggler));
              pipeline.ok(WAITING_LOAD);
            },
            "reprocess",
            "--process-time",
            Event.period(0) + ".." + LATE,
            "--missing",
            "drop")
        .exits(0);

    pipeline.expect(Map.of(LockGap.LATE_PERIOD, Event.both(late, straggler)));
  }

  @Test
  void refusalThatIsRecordedInTheGapStands() {
    pipeline.ok("load");
    LockGap.landEmptyFiles(pipeline, 0, "1.txt");

    LockGap.during(
            pipeline,
            () -> {
              pipeline.land(LATE + "-2.txt", "bad\n");
              pipeline.run(WAITING_LOAD).exits(3);
            },
            "load",
            "--process-time",
            Event.period(0) + ".." + Event.period(LockGap.LATE_PERIOD - 1))
        .exits(0);

    assertThat(pipeline.ok("status").each("files", "state")).containsExactly("refused");
    assertThat(pipeline.ok("rejects").json().findValuesAsText("raw")).containsExactly("bad");
  }

  @Test
  void correctionThatIsInterruptedInTheGapIsFinishedBeforeAStragglerJoinsIt() {
    pipeline.configure(TestPipeline.COLUMNS + "replace: drop").ok("load");
    LockGap.landEmptyFiles(pipeline, 0, "1.txt");
    pipeline.land(LATE + "-2.txt", Event.tsv(straggler));
    List<Event> corrected = Event.withOtherValues(late);
    TestFiles.write(pipeline.path("fix/" + LATE + "-1.txt"), Event.tsv(corrected));

    LockGap.during(
            pipeline,
            () ->
                Crash.at(
                    pipeline,
                    Progress.Step.PUBLISH,
                    2,
                    "reprocess",
                    "--process-time",
                    LATE,
                    "--from",
                    "fix",
                    "--lock-wait",
                    "5m"),
            "load")
        .exits(0);

    pipeline.expect(Map.of(LockGap.LATE_PERIOD, Event.both(corrected, straggler)));
  }
}
