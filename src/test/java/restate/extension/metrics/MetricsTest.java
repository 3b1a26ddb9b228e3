package restate.extension.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.PartitionSpec;
import restate.model.PeriodLength;
import restate.model.TableName;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.memory.MemoryCatalog;

class MetricsTest {
  @TempDir Path folder;

  @Test
  void bothSystemsGetTheSameFiguresOfARunThatRefused() throws IOException {
    try (ServerSocket carbon = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      TestPipeline pipeline =
          site(
              "prometheus: out/restate.prom, prefix: etl.restate, graphite: '127.0.0.1:"
                  + carbon.getLocalPort()
                  + "'");
      pipeline.land("2017011200-1.txt", "other bytes");

      pipeline.run("load").exits(3);

      try (Socket socket = carbon.accept()) {
        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8).lines())
            .contains(
                "etl.restate.default.t.gaps 2 1484197200",
                "etl.restate.default.t.watermark_lag_seconds 14401 1484197200",
                "etl.restate.default.t.run_exit_code 3 1484197200");
      }
      assertThat(TestFiles.read(pipeline.path("out/restate.prom")).lines())
          .contains(
              "# TYPE restate_gaps gauge",
              "restate_gaps{table=\"default.t\"} 2.0",
              "restate_run_periods_refused{table=\"default.t\"} 1.0",
              "restate_watermark_lag_seconds{table=\"default.t\"} 14401.0");
    }
  }

  @Test
  void failureToReportIsOnlyAWarning() throws IOException {
    int closed;
    try (ServerSocket gone = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closed = gone.getLocalPort();
    }
    TestPipeline pipeline =
        site("prometheus: restate.yaml/x.prom, graphite: '127.0.0.1:" + closed + "'");

    assertThat(pipeline.ok("load").texts("warnings"))
        .hasSize(2)
        .allMatch(text -> text.contains("metrics to"));
  }

  @Test
  void dryRunReportsNothing() {
    TestPipeline pipeline = site("prometheus: restate.prom");

    pipeline.ok("load", "--dry-run");

    assertThat(pipeline.path("restate.prom")).doesNotExist();
  }

  @Test
  void maxAgeCountsFromTheEndOfTheNewestPeriod() {
    TestPipeline pipeline = site("");

    pipeline.ok("status", "--max-age", "1h");
    assertThat(pipeline.json("status", "--max-age", "59m").exits(6).errorCode())
        .isEqualTo("feed-stale");
  }

  /** With periods 0 and 3, at five o'clock. */
  private TestPipeline site(String metrics) {
    TestPipeline pipeline =
        TestPipeline.inMemory(folder, MemoryCatalog.unreachable())
            .named("t")
            .at("2017-01-12T05:00:00Z");
    Ledger ledger = TestLedgers.open(TestLocations.of(pipeline.path("state")));
    ledger.append(
        new Entry.Bound(
            TableName.parse("t"),
            pipeline.memory().server().orElseThrow(),
            Grain.HOUR,
            PeriodLength.HOUR,
            LayoutName.PARTITIONED,
            PartitionSpec.of(Grain.HOUR),
            false));
    TestLedgers.commit(
        ledger,
        IntStream.of(0, 3)
            .mapToObj(index -> TestLedgers.change(index, 1, TestLedgers.file(index, 1), 5))
            .toList());
    return pipeline.configure(TestPipeline.COLUMNS + "metrics: {" + metrics + "}");
  }
}
