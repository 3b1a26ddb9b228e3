package restate.commit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.error.Pause;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class RecoveryIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};
  private static final String[] ROLLBACK = {"rollback", "--process-time", "2017011200"};

  private final TestPipeline pipeline = TestPipeline.create();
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
  @Tag("slow")
  void interruptedRollbackIsFinishedAndNotDoneTwice() {
    pipeline.ok(REPROCESS);
    pipeline.land(0, Event.of(0, 3, 4));
    pipeline.ok(REPROCESS);
    crashAfterTheDrop(ROLLBACK);

    pipeline.ok(ROLLBACK);

    pipeline.expect(Map.of(0, second));
  }

  @Test
  @Tag("slow")
  void refusedReprocessStillFinishesTheOneThatItWouldHaveSuperseded() {
    crashAfterTheDrop(REPROCESS);
    pipeline.land("2017011200-1.txt", "bad\n");

    pipeline.run(REPROCESS).exits(3);

    pipeline.expect(Map.of(0, second));
  }

  @Test
  @Tag("slow")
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
  @Tag("slow")
  void periodThatHiveKeepsGettingWrongHoldsUpNoOther() {
    List<Event> next = pipeline.land(1, Event.of(1, 5, 1));
    Progress meddler =
        (step, subject) -> {
          if (step == Progress.Step.COUNT && subject.startsWith("2017011200")) {
            pipeline.query("ALTER TABLE $T DROP PARTITION (process_time='2017011200')");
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
  @Tag("slow")
  void recoveryWhoseOutcomeIsUnknownHoldsUpNoOtherPeriod() throws IOException {
    crashAfterTheDrop(REPROCESS);
    List<Event> next = pipeline.land(1, Event.of(1, 5, 1));
    try (FaultyProxy proxy = new FaultyProxy(SharedHive.url())) {
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");

      CommandResult run = pipeline.with("RESTATE_URL", proxy.url()).json("load").exits(4);

      assertThat(run.each("periods", "process_time")).containsExactly("2017011201");
      pipeline.ok("load");
      pipeline.expect(Map.of(0, second, 1, next));
    }
  }

  @Test
  @Tag("slow")
  void halfWrittenCommitCountsAsNotWritten() {
    pipeline.ok(REPROCESS);
    Path commit = Iterables.getLast(TestFiles.files(pipeline.path("state/ledger")));
    TestFiles.write(commit, TestFiles.read(commit).substring(0, 30));

    assertThat(pipeline.ok("load").each("periods", "recovered")).containsExactly("true");

    pipeline.expect(Map.of(0, second));
    pipeline.ok("verify");
  }

  @Test
  @Tag("slow")
  void connectionCutAfterTheInsertWasSentGoesToRecovery() throws IOException {
    try (FaultyProxy proxy = new FaultyProxy(SharedHive.url())) {
      pipeline.with("RESTATE_URL", proxy.url());
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");

      assertThat(pipeline.json(REPROCESS).exits(4).errorCode()).isEqualTo("outcome-unknown");
      assertThat(proxy.inserts()).isEqualTo(1);
      List<Event> third = pipeline.land(0, Event.of(0, 5, 1, 4));
      pipeline.ok(REPROCESS);

      pipeline.expect(Map.of(0, third));
      pipeline.ok("verify");
    }
  }

  @Test
  void statementOfAKilledRunThatArrivesLateChangesNothing() throws IOException {
    try (FaultyProxy proxy = new FaultyProxy(SharedHive.url())) {
      pipeline.with("RESTATE_URL", proxy.url());
      proxy.arm(FaultyProxy.Fault.HOLD, "DROP IF EXISTS");
      try (ChildProcess old = pipeline.start(REPROCESS)) {
        proxy.awaitSprung();
        old.signal("STOP");
        pipeline.run("load").exits(5).says("restate reprocess", "process " + old.pid());
      }
      pipeline.ok("load");

      proxy.release();

      pipeline.ok("verify");
      pipeline.expect(Map.of(0, second));
    }
  }

  @ParameterizedTest
  @CsvSource({"KILL, 137", "TERM, 4"})
  @Tag("slow")
  void signalDuringTheInsertLeavesWorkForOneMoreRun(String signal, int status) {
    List<Event> wide = pipeline.land(0, Event.of(0, 60, IntStream.range(0, 60).toArray()));
    try (ChildProcess run =
        pipeline.start("reprocess", "--process-time", "2017011200", "--verbose")) {
      run.awaitLog(": INSERT OVERWRITE");
      Pause.sleep(Duration.ofMillis(500));
      run.signal(signal);
      run.end().exits(status);
    }
    assertThat(pipeline.ok("status").texts("unfinished")).containsExactly("2017011200");

    pipeline.ok("load");

    pipeline.expect(Map.of(0, wide));
  }

  /** A limit on file size makes writes fail as a full disk does, and needs no privileges. */
  @Test
  @Tag("slow")
  void diskThatFillsAtAnyWriteLosesNothing() {
    List<Event> big = pipeline.land(0, Event.of(0, 3_000, 1));
    expectFull("archive");
    pipeline.ok(REPROCESS);
    expectFull("staging");
    pipeline.expect(Map.of(0, big));

    pipeline.land(0, second);
    for (int file = 2; file < 150; file++) {
      pipeline.land("2017011200-" + file + ".txt", "");
    }
    expectFull("ledger");
    pipeline.expect(Map.of(0, big));

    pipeline.ok(REPROCESS);
    pipeline.expect(Map.of(0, second));
  }

  private void expectFull(String folder) {
    pipeline
        .startUnder("ulimit -f 16", REPROCESS)
        .end()
        .exits(4)
        .says("Cannot write", "state/" + folder, "File too large");
  }

  private void crashAfterTheDrop(String... command) {
    Crash.at(pipeline, Progress.Step.PUBLISH, 2, command);
    pipeline.expect(Map.of());
  }
}
