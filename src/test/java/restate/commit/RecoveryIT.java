package restate.commit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class RecoveryIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};
  private static final String[] ROLLBACK = {"rollback", "--process-time", "2017011200"};

  private final TestPipeline pipeline = TestPipeline.inMemory();
  private final List<Event> first = pipeline.land(0, Event.of(0, 6, 1, 2));
  private final List<Event> second = Event.of(0, 8, 1, 3);

  @BeforeEach
  void loadAndLandACorrection() {
    pipeline.configure(TestPipeline.COLUMNS + "replace: drop");
    pipeline.ok("load");
    pipeline.land(0, second);
  }

  @Test
  void anyWritingCommandFinishesAnInterruptedOneFromTheArchive() {
    crashAfterTheDrop(REPROCESS);
    TestFiles.delete(pipeline.path("landing/2017011200-1.txt"));
    assertThat(pipeline.ok("status").texts("unfinished")).containsExactly("2017011200");
    assertThat(pipeline.json("verify").exits(6).each("differences", "check"))
        .containsExactly("unfinished");

    assertThat(pipeline.ok("load").each("periods", "recovered")).containsExactly("true");

    pipeline.expect(Map.of(0, second));
  }

  @Test
  void interruptedRollbackIsFinishedAndNotDoneTwice() {
    pipeline.ok(REPROCESS);
    pipeline.land(0, Event.of(0, 3, 4));
    pipeline.ok(REPROCESS);
    crashAfterTheDrop(ROLLBACK);

    pipeline.ok(ROLLBACK);

    pipeline.expect(Map.of(0, second));
  }

  @Test
  void refusedReprocessStillFinishesTheOneThatItWouldHaveSuperseded() {
    crashAfterTheDrop(REPROCESS);
    pipeline.land("2017011200-1.txt", "bad\n");

    pipeline.run(REPROCESS).exits(3);

    pipeline.expect(Map.of(0, second));
  }

  @Test
  void intentThatCannotBeFinishedBlocksNoOtherPeriodAndCanBeRolledBack() {
    List<Path> before = TestFiles.files(pipeline.path("state/archive"));
    Crash.at(pipeline, Progress.Step.COUNT, 1, REPROCESS);
    TestFiles.files(pipeline.path("state/archive")).stream()
        .filter(file -> !before.contains(file))
        .forEach(TestFiles::delete);
    TestFiles.delete(pipeline.path("landing/2017011200-1.txt"));
    List<Event> next = pipeline.land(1, Event.of(1, 5, 1));

    assertThat(pipeline.json("load").exits(3).each("periods", "outcome"))
        .containsExactly("refused", "loaded");
    pipeline.ok(ROLLBACK);

    pipeline.expect(Map.of(0, first, 1, next));
  }

  @Test
  void periodThatTheTableKeepsGettingWrongHoldsUpNoOther() {
    List<Event> next = pipeline.land(1, Event.of(1, 5, 1));
    Progress meddler =
        (step, subject) -> {
          if (step == Progress.Step.COUNT && subject.startsWith("2017011200")) {
            HandMadeTable.dropPeriod(pipeline, 0);
          }
        };

    CommandResult run =
        pipeline
            .run(meddler, "reprocess", "--process-time", "2017011200..2017011201", "--json")
            .exits(4);

    assertThat(run.errorCode()).isEqualTo("count-mismatch");
    assertThat(run.each("periods", "process_time")).containsExactly("2017011201");
    assertThat(run.texts("unfinished")).containsExactly("2017011200");
    pipeline.ok("load");
    pipeline.expect(Map.of(0, second, 1, next));
  }

  @Test
  void halfWrittenCommitCountsAsNotWritten() {
    pipeline.ok(REPROCESS);
    Path commit = Iterables.getLast(TestFiles.files(pipeline.path("state/ledger")));
    TestFiles.write(commit, TestFiles.read(commit).substring(0, 30));

    assertThat(pipeline.ok("load").each("periods", "recovered")).containsExactly("true");

    pipeline.expect(Map.of(0, second));
    pipeline.ok("verify");
  }

  private void crashAfterTheDrop(String... command) {
    Crash.at(pipeline, Progress.Step.PUBLISH, 2, command);
    pipeline.expect(Map.of());
  }
}
