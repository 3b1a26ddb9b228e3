package restate.extension.metrics;

import com.codahale.metrics.graphite.Graphite;
import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import restate.error.Failure;
import restate.extension.metrics.Gauges.Gauge;

/** Sends gauges to Graphite. */
final class GraphiteSender {
  private static final int SECONDS_TO_SEND = 5;
  private static final Pattern NOT_OF_A_NAME = Pattern.compile("[^\\w-]");

  private GraphiteSender() {}

  /** Sends the gauges on a thread that is abandoned if the look-up, connection or write hangs. */
  static void send(HostAndPort server, String prefix, List<Gauge> gauges, Instant now)
      throws IOException {
    FutureTask<Boolean> sending =
        new FutureTask<>(
            () -> {
              try (Graphite graphite =
                  new Graphite(new InetSocketAddress(server.getHost(), server.getPort()))) {
                graphite.connect();
                for (Gauge gauge : gauges) {
                  String value =
                      BigDecimal.valueOf(gauge.value()).stripTrailingZeros().toPlainString();
                  graphite.send(prefix + "." + path(gauge), value, now.getEpochSecond());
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

  private static String path(Gauge gauge) {
    String label = gauge.metric().label();
    return gauge.metric().id()
        + (label == null
            ? ""
            : "." + label + "_" + NOT_OF_A_NAME.matcher(gauge.of()).replaceAll("_"));
  }
}
