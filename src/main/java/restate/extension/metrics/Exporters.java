package restate.extension.metrics;

import com.codahale.metrics.graphite.Graphite;
import com.google.common.collect.Multimaps;
import com.google.common.net.HostAndPort;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import restate.error.Failure;
import restate.extension.metrics.Gauges.Gauge;
import restate.model.TableName;
import restate.storage.FileWrites;
import restate.storage.Location;

/** Exports metrics to Prometheus or Graphite. Each library is loaded only when it is used. */
final class Exporters {
  private static final int SECONDS_TO_SEND = 5;

  private Exporters() {}

  static void prometheus(Location file, TableName table, List<Gauge> gauges) throws IOException {
    Labels labels = Labels.of("table", table.toString());
    MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
    for (Collection<Gauge> series : Multimaps.index(gauges, Gauge::name).asMap().values()) {
      GaugeSnapshot.Builder snapshot = GaugeSnapshot.builder();
      for (Gauge gauge : series) {

        Labels all = gauge.lag() == null ? labels : labels.add("lag", "" + gauge.lag());
        snapshot.name("restate_" + gauge.name()).help(gauge.help());
        snapshot.dataPoint(new GaugeSnapshot.GaugeDataPointSnapshot(gauge.value(), all, null));
      }
      snapshots.metricSnapshot(snapshot.build());
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, snapshots.build());
    FileWrites.replace(file, text.toByteArray());
  }

  /** Sends the gauges on a thread that is abandoned if the look-up, connection or write hangs. */
  static void graphite(HostAndPort server, String prefix, List<Gauge> gauges, Instant now)
      throws IOException {
    FutureTask<Boolean> sending =
        new FutureTask<>(
            () -> {
              try (Graphite graphite =
                  new Graphite(new InetSocketAddress(server.getHost(), server.getPort()))) {
                graphite.connect();
                for (Gauge gauge : gauges) {
                  String lag = gauge.lag() == null ? "" : ".lag_" + gauge.lag();
                  String value =
                      BigDecimal.valueOf(gauge.value()).stripTrailingZeros().toPlainString();
                  graphite.send(prefix + "." + gauge.name() + lag, value, now.getEpochSecond());
                }
                graphite.flush();
              }
              return true;
            });
    Thread thread = new Thread(sending, "graphite");
    thread.setDaemon(true);
    thread.start();
    try {
      sending.get(SECONDS_TO_SEND, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IOException(e);
    } catch (TimeoutException e) {
      throw new IOException("no answer in " + SECONDS_TO_SEND + " s");
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    }
  }
}
