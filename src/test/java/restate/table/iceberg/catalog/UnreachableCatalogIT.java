package restate.table.iceberg.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.iceberg.exceptions.RESTException;
import org.junit.jupiter.api.Test;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.storage.Workers;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.Ports;
import restate.testing.RestCatalogServer;
import restate.testing.TestPipeline;

/** Catalogs that give no proper answer. The cases run side by side, since each mostly waits. */
class UnreachableCatalogIT {
  @Test
  void eachOutageIsRetriedAndEndsInExit4() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocket mute = new ServerSocket(0, 50, loopback);
        RestCatalogServer failing = new RestCatalogServer();
        ServerSocket plain = new ServerSocket(0, 50, loopback)) {
      IntStream.range(0, 50).forEach(any -> failing.failOnce("/tables/", 503, false));
      FaultyProxy.background(() -> answerWithAPage(plain));
      String closed = "//127.0.0.1:" + Ports.free();
      String silent = "//127.0.0.1:" + mute.getLocalPort();
      String page = "//127.0.0.1:" + plain.getLocalPort();
      Map<String, String> reasons =
          Map.of(
              "rest, uri: 'http:" + closed + "'", "refused",
              "rest, uri: 'http:" + silent + "', rest.client.socket-timeout-ms: 200", "timed out",
              "rest, uri: 'https:" + page + "'", "TLS",
              "rest, uri: 'http:" + page + "'", "HTTP 502",
              "rest, uri: '" + failing.url() + "'", "HTTP 503",
              "jdbc, warehouse: w, uri: 'jdbc:postgresql:" + closed + "/db'", "refused",
              "jdbc, warehouse: w, uri: 'jdbc:postgresql:" + silent + "/db?socketTimeout=1'",
                  "timed out");
      ExecutorService threads = Executors.newCachedThreadPool();
      Workers.map(List.copyOf(reasons.keySet()), key -> load(key).says(reasons.get(key)), threads);
      threads.shutdown();
      // Each of five tries is two requests, and the run's later steps make none.
      assertThat(failing.requests()).filteredOn(line -> line.contains("/tables/")).hasSize(10);
    }
  }

  @Test
  void unknownHostIsUnreachable() {
    RuntimeException thrown = new RESTException(new UnknownHostException("catalog"), "Failed");
    Failure failure = CatalogErrors.ofCall("load t", Optional.of("catalog"), thrown);
    assertThat(failure.code()).isEqualTo(ErrorCode.CATALOG_UNREACHABLE);
    assertThat(failure).hasMessageContaining("UnknownHostException: catalog");
  }

  private static CommandResult load(String catalog) {
    TestPipeline site = TestPipeline.onIceberg();
    site.configure(TestPipeline.COLUMNS + "iceberg: {catalog: {type: " + catalog + "}}");
    site.land(0, Event.of(0, 3, 1));
    CommandResult result = site.json("load").exits(4);
    assertThat(result.errorCode()).as(result.err()).isEqualTo("catalog-unreachable");
    return result;
  }

  private static Void answerWithAPage(ServerSocket server) throws IOException {
    byte[] page =
        "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\nContent-Length: 6\r\n\r\n<html>"
            .getBytes(UTF_8);
    while (true) {
      try (Socket client = server.accept()) {
        if (client.getInputStream().read(new byte[1 << 16]) > 0) {
          client.getOutputStream().write(page);
        }
      }
    }
  }
}
