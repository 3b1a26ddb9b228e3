package restate.commit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiPredicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;
import restate.testing.TestedTable;

/** Each command is ended at each step boundary, and one more run must give the right rows. */
class StepFaultIT {
  private TestedTable tested;
  private TestPipeline pipeline;
  private final Map<Integer, List<Event>> table = new HashMap<>();
  private String configuration;

  TestedTable chosen() {
    return TestedTable.MEMORY;
  }

  @BeforeEach
  void create() {
    tested = chosen();
    pipeline = tested.pipeline();
    configuration = tested.configuration();
  }

  @Test
  void load() {
    atEveryBoundary(
        (step, occurrence) -> {
          int index = table.size();
          table.put(index, pipeline.land(index, Event.of(index, 6, 1, 2)));
          boolean crashed = Crash.ifReached(pipeline, step, occurrence, "load");
          pipeline.ok("load");
          return crashed;
        });
  }

  @Test
  void reprocess() {
    pipeline.configure(configuration + "replace: drop");
    table.put(0, pipeline.land(0, Event.of(0, 6, 1, 2)));
    pipeline.ok("load");
    AtomicInteger lag = new AtomicInteger(2);
    atEveryBoundary(
        (step, occurrence) -> {
          table.put(0, pipeline.land(0, Event.of(0, 6, 1, lag.incrementAndGet())));
          boolean crashed =
              Crash.ifReached(
                  pipeline, step, occurrence, "reprocess", "--process-time", "2017011200");
          pipeline.ok(
              step == Progress.Step.CLEAR_LANDING
                  ? new String[] {"load"}
                  : new String[] {"reprocess", "--process-time", "2017011200"});
          return crashed;
        });
  }

  @Test
  void rollback() {
    pipeline.configure(configuration + "replace: overwrite");
    List<List<Event>> versions = List.of(Event.of(0, 6, 1, 2), Event.of(0, 4, 1, 3));
    for (List<Event> version : versions) {
      table.put(0, pipeline.land(0, version));
      pipeline.ok("reprocess", "--process-time", "2017011200");
    }
    atEveryBoundary(
        (step, occurrence) -> {
          if (step == Progress.Step.ARCHIVE || step == Progress.Step.CLEAR_LANDING) {
            return false;
          }
          int other = 1 - versions.indexOf(table.get(0));
          table.put(0, versions.get(other));
          String[] command = {
            "rollback", "--process-time", "2017011200", "--to-version", "" + (other + 1)
          };
          boolean crashed = Crash.ifReached(pipeline, step, occurrence, command);
          assertThat(pipeline.ok(command).each("periods", "outcome")).hasSize(crashed ? 1 : 0);
          return crashed;
        });
  }

  /** The scenario answers whether the command reached the boundary. */
  private void atEveryBoundary(BiPredicate<Progress.Step, Integer> scenario) {
    Set<Progress.Step> reached = EnumSet.noneOf(Progress.Step.class);
    for (Progress.Step step : EnumSet.range(Progress.Step.ARCHIVE, Progress.Step.CLEAR_LANDING)) {
      for (int occurrence = 1;
          occurrence <= (step == Progress.Step.PUBLISH ? 2 : 1);
          occurrence++) {
        if (scenario.test(step, occurrence)) {
          reached.add(step);
        }
        pipeline.expect(table);
      }
    }
    assertThat(reached).containsAll(EnumSet.range(Progress.Step.READ, Progress.Step.COMMIT));
    pipeline.ok("verify");
    if (tested.hasOneFileForEachPartition()) {
      assertThat(pipeline.dataFiles()).hasSameSizeAs(pipeline.partitions());
    }
    assertThat(TestFiles.files(pipeline.path("state/staging"))).isEmpty();
    assertThat(TestFiles.files(pipeline.path("state/sessions"))).isEmpty();
  }
}
