package restate.commit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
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
import restate.testing.TestPipeline;

/** Faults that only a real server, network or process has. */
class HiveRecoveryIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};

  private final TestPipeline pipeline = TestPipeline.create();

  private final List<Event> second = Event.of(0, 8, 1, 3);

  @BeforeEach
  void loadAndLandACorrection() {
    pipeline.configure(TestPipeline.COLUMNS + "replace: drop");
    pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.ok("load");
    pipeline.land(0, second);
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
