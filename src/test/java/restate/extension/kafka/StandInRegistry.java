package restate.extension.kafka;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import restate.storage.Json;
import restate.testing.TestFiles;

/** Gives the answers that Confluent's registry would, to requests that a test has listed. */
final class StandInRegistry implements AutoCloseable {
  private final Map<Set<String>, Map<String, ?>> answers = new ConcurrentHashMap<>();
  private final HttpServer server =
      TestFiles.unchecked(
          () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));

  StandInRegistry() {
    server.createContext("/", this::serve);
    server.start();
  }

  /** Returns the key under {@code kafka} that names this registry. */
  String key() {
    return "registry: 'http://127.0.0.1:" + server.getAddress().getPort() + "'";
  }

  /** The request's parameters may come in any order. */
  void answer(String request, Map<String, ?> answer) {
    answers.put(Set.of(request.split("[?&]")), answer);
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void serve(HttpExchange exchange) throws IOException {
    String path = exchange.getRequestURI().getPath();
    String query = exchange.getRequestURI().getQuery();
    Map<String, ?> answer =
        answers.get(Set.of((query == null ? path : path + "&" + query).split("&")));
    int notFound = path.startsWith("/schemas/") ? 40_403 : 40_402;
    byte[] body = Json.bytes(answer == null ? Map.of("error_code", notFound) : answer);
    exchange.sendResponseHeaders(answer == null ? 404 : 200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }
}
