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

  private final TestPipeline site = TestPipeline.create();
  private final List<Event> first = site.land(0, Event.of(0, 6, 1, 2));
  private final List<Event> second = Event.of(0, 8, 1, 3);

  @BeforeEach
  void loadAndLandACorrection() {
    site.ok("load");
    site.land(0, second);
  }

  @Test
  void anyWritingCommandFinishesAnInterruptedOneFromTheArchive() {
    crashAfterTheDrop(REPROCESS);
    TestFiles.delete(site.path("landing/2017011200-1.txt"));
    assertThat(site.ok("status").texts("unfinished")).containsExactly("2017011200");
    assertThat(site.json("verify").exits(6).each("differences", "check"))
        .containsExactly("unfinished");

    assertThat(site.ok("load").each("periods", "recovered")).containsExactly("true");

    site.expect(Map.of(0, second));
  }

  @Test
  void interruptedRollbackIsFinishedAndNotDoneTwice() {
    site.ok(REPROCESS);
    site.land(0, Event.of(0, 3, 4));
    site.ok(REPROCESS);
    crashAfterTheDrop(ROLLBACK);

    site.ok(ROLLBACK);

    site.expect(Map.of(0, second));
  }

  @Test
  void refusedReprocessStillFinishesTheOneThatItWouldHaveSuperseded() {
    crashAfterTheDrop(REPROCESS);
    site.land("2017011200-1.txt", "bad\n");

    site.run(REPROCESS).exits(3);

    site.expect(Map.of(0, second));
  }

  @Test
  void intentThatCannotBeFinishedBlocksNoOtherPeriodAndCanBeRolledBack() {
    List<Path> before = TestFiles.files(site.path("state/archive"));
    Crash.at(site, Progress.Step.COUNT, 1, REPROCESS);
    TestFiles.files(site.path("state/archive")).stream()
        .filter(file -> !before.contains(file))
        .forEach(TestFiles::delete);
    TestFiles.delete(site.path("landing/2017011200-1.txt"));
    List<Event> next = site.land(1, Event.of(1, 5, 1));

    assertThat(site.json("load").exits(3).each("periods", "outcome"))
        .containsExactly("refused", "loaded");
    site.ok(ROLLBACK);

    site.expect(Map.of(0, first, 1, next));
  }

  @Test
  void periodThatHiveKeepsGettingWrongHoldsUpNoOther() {
    List<Event> next = site.land(1, Event.of(1, 5, 1));
    Progress meddler =
        (step, subject) -> {
          if (step == Progress.Step.COUNT && subject.startsWith("2017011200")) {
            site.query("ALTER TABLE $T DROP PARTITION (process_time='2017011200')");
          }
        };

    CommandResult run =
        site.run(meddler, "reprocess", "--process-time", "2017011200..2017011201", "--json")
            .exits(4);

    assertThat(run.errorCode()).isEqualTo("count-mismatch");
    assertThat(run.each("periods", "process_time")).containsExactly("2017011201");
    assertThat(run.texts("unfinished")).containsExactly("2017011200");
    site.ok("load");
    site.expect(Map.of(0, second, 1, next));
  }

  @Test
  void recoveryWhoseOutcomeIsUnknownHoldsUpNoOtherPeriod() throws IOException {
    crashAfterTheDrop(REPROCESS);
    List<Event> next = site.land(1, Event.of(1, 5, 1));
    try (FaultyProxy wire = new FaultyProxy(SharedHive.url())) {
      wire.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");

      CommandResult run = site.with("RESTATE_URL", wire.url()).json("load").exits(4);

      assertThat(run.each("periods", "process_time")).containsExactly("2017011201");
      site.ok("load");
      site.expect(Map.of(0, second, 1, next));
    }
  }

  @Test
  void halfWrittenCommitCountsAsNotWritten() {
    site.ok(REPROCESS);
    Path commit = Iterables.getLast(TestFiles.files(site.path("state/ledger")));
    TestFiles.write(commit, TestFiles.read(commit).substring(0, 30));

    assertThat(site.ok("load").each("periods", "recovered")).containsExactly("true");

    site.expect(Map.of(0, second));
    site.ok("verify");
  }

  @Test
  void connectionCutAfterTheInsertWasSentGoesToRecovery() throws IOException {
    try (FaultyProxy wire = new FaultyProxy(SharedHive.url())) {
      site.with("RESTATE_URL", wire.url());
      wire.arm(FaultyProxy.Fault.CUT_AFTER, "INSERT OVERWRITE");

      assertThat(site.json(REPROCESS).exits(4).errorCode()).isEqualTo("outcome-unknown");
      assertThat(wire.inserts()).isEqualTo(1);
      List<Event> third = site.land(0, Event.of(0, 5, 1, 4));
      site.ok(REPROCESS);

      site.expect(Map.of(0, third));
      site.ok("verify");
    }
  }

  @Test
  void statementOfAKilledRunThatArrivesLateChangesNothing() throws IOException {
    try (FaultyProxy wire = new FaultyProxy(SharedHive.url())) {
      site.with("RESTATE_URL", wire.url());
      wire.arm(FaultyProxy.Fault.HOLD, "DROP IF EXISTS");
      try (ChildProcess old = site.start(REPROCESS)) {
        wire.awaitSprung();
        old.signal("STOP");
        site.run("load").exits(5).says("restate reprocess", "process " + old.pid());
      }
      site.ok("load");

      wire.release();

      site.ok("verify");
      site.expect(Map.of(0, second));
    }
  }

  @ParameterizedTest
  @CsvSource({"KILL, 137", "TERM, 4"})
  void signalDuringTheInsertLeavesWorkForOneMoreRun(String signal, int status) {
    List<Event> wide = site.land(0, Event.of(0, 60, IntStream.range(0, 60).toArray()));
    try (ChildProcess run = site.start("reprocess", "--process-time", "2017011200", "--verbose")) {
      run.awaitLog(": INSERT OVERWRITE");
      Pause.sleep(Duration.ofMillis(500));
      run.signal(signal);
      run.end().exits(status);
    }
    assertThat(site.ok("status").texts("unfinished")).containsExactly("2017011200");

    site.ok("load");

    site.expect(Map.of(0, wide));
  }

  /** A limit on file size makes writes fail as a full disk does, and needs no privileges. */
  @Test
  @Tag("slow")
  void diskThatFillsAtAnyWriteLosesNothing() {
    List<Event> big = site.land(0, Event.of(0, 3_000, 1));
    expectFull("archive");
    site.ok(REPROCESS);
    expectFull("staging");
    site.expect(Map.of(0, big));

    site.land(0, second);
    for (int file = 2; file < 150; file++) {
      site.land("2017011200-" + file + ".txt", "");
    }
    expectFull("ledger");
    site.expect(Map.of(0, big));

    site.ok(REPROCESS);
    site.expect(Map.of(0, second));
  }

  private void expectFull(String folder) {
    site.startUnder("ulimit -f 16", REPROCESS)
        .end()
        .exits(4)
        .says("Cannot write", "state/" + folder, "File too large");
  }

  private void crashAfterTheDrop(String... command) {
    Crash.at(site, Progress.Step.PUBLISH, 2, command);
    site.expect(Map.of());
  }
}
