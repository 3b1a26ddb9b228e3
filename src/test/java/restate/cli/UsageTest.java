package restate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestPipeline;

class UsageTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "lode | Did you mean load?",
        "reprocess | Missing required option",
        "reprocess --process-time 20170112 | written YYYYMMDDHH",
        "reprocess --process-time 2017023100 | no such date",
        "reprocess --process-time 2017011202..2017011201 | ends before it starts",
        "reprocess --process-time 2017011202..9017011201 | at most 1,000,000 periods",
        "reprocess --process-time 2017011200 --empty --from x | cannot go with",
        "reprocess --process-time 2017011200 --from x | There is no folder",
        "rollback --process-time 2017011200..2017011201 | not a range",
        "wait | Missing required option",
        "wait --event-time 20170112 | write YYYYMMDDHH",
        "wait --event-time 2017011202..2017011201 | ends before it starts",
        "wait --event-time 2017011202..9017011201 | at most 100,000 hours",
        "wait --event-time 2017011202 --complete 99 | such as 0.99 or 99%",
        "wait --event-time 2017011202 --complete NaN | such as 0.99 or 99%",
        "completeness --as-of yesterday | --as-of cannot be",
        "completeness --process-time 2017011200 | goes with --backtest",
        "completeness --html landing | is a folder",
        "adopt --from-table old | There is no table default.old",
        "adopt --from-table old --take-over | cannot go with",
        "erase --column device_id --value x | needs --reason",
        "erase --value x --reason y | Pass --column C",
        "erase --column device_id --reason y | no value to erase",
        "erase --column device_id --values-file nothing --reason y | There is no file",
        "load --lock-wait soon | 30s, 10m",
        "load some.txt | --process-time P",
        "load some.txt --process-time 2017011200 | There is no file",
        "skip restate.yaml --reason x | not in the landing folder"
      })
  void mistakeExitsTwoAndIsToldInJsonToo(String line, String message) {
    CommandResult outcome =
        new TestPipeline(folder).json(line.split(" ", -1)).exits(2).says(message);

    assertThat(outcome.errorCode()).isEqualTo("usage");
    assertThat(folder.resolve(".restate")).doesNotExist();
  }

  @Test
  void eventTimeNamesAColumnBeforeOrAfterAnyCommandButWait() {
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.land(0, Event.of(0, 1, 1));
    pipeline
        .run("check", "landing/2017011200-1.txt", "--event-time", "when")
        .exits(2)
        .says("no column \"when\"");
    pipeline
        .run("--event-time", "when", "check", "landing/2017011200-1.txt")
        .exits(2)
        .says("no column \"when\"");
    assertThat(pipeline.run("wait", "--help").out())
        .contains("event hour in UTC")
        .doesNotContain("COLUMN");
  }

  @Test
  void helpNeedsNoConfiguration() {
    TestPipeline pipeline = new TestPipeline(folder).configure("nonsense");

    assertThat(pipeline.run("reprocess", "--help").exits(0).out())
        .contains("--missing=keep|drop", "--dry-run", "--json", "--state")
        .doesNotContain("--state=");
    assertThat(pipeline.run("--help").exits(0).out()).contains("--state=DIR");
    pipeline.run().exits(2).says("Name a command", "rollback");
  }

  @Test
  void unreachableServerIsTriedAgainAndItsSecretsStayOut() throws IOException {
    AtomicInteger tries = new AtomicInteger();
    try (ServerSocket hangsUp = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      Callable<Void> accept =
          () -> {
            while (true) {
              try (Socket socket = hangsUp.accept()) {
                tries.incrementAndGet();
              }
            }
          };
      new Thread(new FutureTask<>(accept)).start();
      String url =
          "jdbc:hive2://127.0.0.1:" + hangsUp.getLocalPort() + "/;password=hunter2hunter2;jwt=abc";

      CommandResult outcome =
          new TestPipeline(folder).with("RESTATE_URL", url).json("query", "SELECT 1", "--verbose");

      assertThat(outcome.exits(4).errorCode()).isEqualTo("hive-unreachable");
      assertThat(outcome.out() + outcome.err())
          .contains("password=***")
          .doesNotContain("hunter2", "jwt=abc");
      assertThat(tries).hasValue(5);
    }
  }

  @Test
  void progressBarKeepsLogLinesAboveItAndLeavesNothingBehind() {
    StringWriter terminal = new StringWriter();
    ProgressBar bar = new ProgressBar(new PrintWriter(terminal));

    bar.step(Progress.Step.READ, "2017011200");
    bar.advance(1, 4);
    bar.print("Warning: x");
    bar.finish();

    assertThat(terminal.toString())
        .endsWith(
            "\r\u001b[KWarning: x\nReading 2017011200 [######------------------] 25%\r\u001b[K");
  }
}
