package restate.extension.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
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
import restate.testing.Event;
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
                "etl.restate.default.t.refused_periods 1 1484197200",
                "etl.restate.default.t.command_exit_code.command_load 3 1484197200",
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
  void gaugesOfWhatStandsOutlastOtherCommands() {
    TestPipeline pipeline =
        TestPipeline.inMemory().configure(TestPipeline.COLUMNS + "metrics: {prometheus: m.prom}");
    pipeline.land(0, Event.of(0, 5, 1));
    pipeline.land("2017011201-1.txt", "nonsense\n");
    pipeline.land("retry.txt", Event.tsv(Event.of(3, 2, 1)));
    pipeline.run("load").exits(3);

    pipeline.ok("reprocess", "--process-time", Event.period(0));

    assertThat(gauges(pipeline.path("m.prom"), pipeline.table()))
        .containsEntry("run_exit_code", "0.0")
        .containsEntry("refused_periods", "1.0")
        .containsEntry("refused_files", "1.0")
        .containsEntry("command_exit_code command=\"load\",", "3.0")
        .containsEntry("command_exit_code command=\"reprocess\",", "0.0");

    pipeline.ok("skip", "2017011201-1.txt", "--reason", "test");
    assertThat(gauges(pipeline.path("m.prom"), pipeline.table()))
        .containsEntry("refused_periods", "0.0");
  }

  @Test
  void verifyReportsItsDifferencesAtOnce() {
    TestPipeline pipeline =
        TestPipeline.inMemory().configure(TestPipeline.COLUMNS + "metrics: {prometheus: m.prom}");
    pipeline.land(0, Event.of(0, 5, 1));
    pipeline.ok("load");
    TestFiles.files(pipeline.path("state/archive")).forEach(TestFiles::delete);

    pipeline.run("verify").exits(6);

    assertThat(gauges(pipeline.path("m.prom"), pipeline.table()))
        .containsEntry("differences", "1.0")
        .containsEntry("run_rows_loaded", "5.0");
  }

  @Test
  void runThatCannotReadTheLedgerLeavesTheTablesGauges() {
    TestPipeline pipeline = site("prometheus: m.prom");
    pipeline.ok("load");
    TestFiles.files(pipeline.path("state/ledger")).forEach(file -> TestFiles.write(file, "{"));

    pipeline.run("load");

    assertThat(gauges(pipeline.path("m.prom"), "t"))
        .containsEntry("gaps", "2.0")
        .containsEntry("low_volume", "0.0")
        .doesNotContainEntry("run_exit_code", "0.0");
  }

  @Test
  void tablesCanShareAFile() {
    Path file = folder.resolve("all.prom");
    site("prometheus: " + file).ok("load");
    TestPipeline other =
        TestPipeline.inMemory()
            .configure(TestPipeline.COLUMNS + "metrics: {prometheus: " + file + "}");
    other.land(0, Event.of(0, 5, 1));

    other.ok("load");

    assertThat(gauges(file, "t")).containsEntry("gaps", "2.0");
    assertThat(gauges(file, other.table())).containsEntry("gaps", "0.0");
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

  /** Returns a table's values, by the name and any other label of their series. */
  private static Map<String, String> gauges(Path file, String table) {
    return Pattern.compile("restate_(\\w+)\\{(.*)table=\"default." + table + "\"} (.*)")
        .matcher(TestFiles.read(file))
        .results()
        .collect(toMap(one -> (one.group(1) + " " + one.group(2)).strip(), one -> one.group(3)));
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
