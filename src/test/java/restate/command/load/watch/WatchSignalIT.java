package restate.command.load.watch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.RestCatalogServer;
import restate.testing.TestPipeline;

/** A watcher in a process of its own, with real signals and a real catalog. */
class WatchSignalIT {
  @Test
  void sigtermLetsTheBatchFinish() {
    TestPipeline site = TestPipeline.onIceberg();
    List<Event> events = site.land(0, Event.of(0, 9, 1, 2));
    try (ChildProcess watcher = site.start("load", "--watch")) {
      watcher.awaitLog("Reading");
      watcher.signal("TERM");

      assertThat(watcher.end().exits(0).out()).contains("Run 1 changed 2 event hours");
    }
    site.expect(Map.of(0, events));
  }

  @Test
  @Tag("slow")
  void secondSignalCancelsAStuckBatch() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      silent.setSoTimeout(120_000);
      String catalog = "{type: rest, uri: 'http://127.0.0.1:" + silent.getLocalPort() + "'}";
      TestPipeline site =
          TestPipeline.onIceberg()
              .configure(TestPipeline.COLUMNS + "iceberg: {catalog: " + catalog + "}");
      site.land(0, Event.of(0, 9, 1, 2));
      try (ChildProcess watcher = site.start("load", "--watch");
          Socket unanswered = silent.accept()) {
        watcher.signal("TERM");
        watcher.awaitLog("A second signal");
        watcher.signal("TERM");

        watcher.end().exits(4).says("Stopped by a signal");
      }
    }
  }

  @Test
  @Tag("slow")
  void outlivesARevokedTokenAndAFailingCatalog() {
    try (RestCatalogServer server = new RestCatalogServer()) {
      server.requireClientSecret("very-secret");
      TestPipeline site = server.pipeline().with("SECRET", "id:very-secret");
      site.configure(TestPipeline.COLUMNS + server.yaml(", credential-env: SECRET"));
      List<Event> first = site.land(0, Event.of(0, 3, 1));
      try (ChildProcess watcher = site.start("load", "--watch")) {
        watcher.await("the first load", () -> watcher.output().contains("Run 1 changed"));
        server.revokeTokens();
        server.failOnce("GET /v1/config", 403, false);
        List<Event> second = site.land(1, Event.of(1, 4, 1));
        watcher.awaitLog("succeeds again");
        watcher.signal("TERM");

        watcher.end().exits(0);
        site.expect(Map.of(0, first, 1, second));
      }
    }
  }
}
