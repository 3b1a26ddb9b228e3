package restate.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import restate.storage.Json;
import restate.testing.ChildProcess;
import restate.testing.Ports;
import restate.testing.Programs;
import restate.testing.SharedHive;
import restate.testing.TestFiles;

/** A Trino server on loopback. */
final class Trino implements AutoCloseable {
  private final HttpClient client = HttpClient.newHttpClient();
  private final String address;
  private final ChildProcess server;

  /** Starts one with these catalogs' properties, by name. All have the same connector. */
  Trino(String connector, Map<String, String> catalogs, String jvmZone) {
    Path installed = Programs.install("trino-server=434").resolve("opt/trino-server");
    Path home = SharedHive.newFolder("trino-");
    int port = Ports.free();
    address = "http://127.0.0.1:" + port;
    TestFiles.write(
        home.resolve("etc/config.properties"),
        String.join(
            "\n",
            "node.environment=test",
            "node.bind-ip=127.0.0.1",
            "node.internal-address=127.0.0.1",
            "http-server.http.port=" + port,
            "http-server.log.enabled=false",
            "discovery.uri=" + address));
    catalogs.forEach(
        (name, properties) ->
            TestFiles.write(home.resolve("etc/catalog/" + name + ".properties"), properties));
    // Loading the other plugins would take most of the start.
    TestFiles.unchecked(
        () ->
            Files.createSymbolicLink(
                Files.createDirectory(home.resolve("plugin")).resolve(connector),
                installed.resolve("plugin/" + connector)));
    server =
        Jvm.start(
            home,
            List.of(
                "-XX:+UseG1GC",
                "-Djdk.attach.allowAttachSelf=true",
                "-Duser.timezone=" + jvmZone,
                "-Dconfig=etc/config.properties",
                "-cp",
                installed + "/lib/*",
                "io.trino.server.TrinoServer"));
    server.await("Trino starts", () -> server.output().contains("SERVER STARTED"));
  }

  /** Starts one whose catalog {@code hive} has the settings that the docs give. */
  static Trino onHive(String metastore, String jvmZone) {
    String properties =
        String.join(
            "\n",
            "connector.name=hive",
            "hive.metastore.uri=" + metastore,
            "hive.timestamp-precision=MICROSECONDS",
            "hive.hive-views.enabled=true");
    return new Trino("hive", Map.of("hive", properties), jvmZone);
  }

  /** Returns the rows as an array of JSON objects, or else the error as text. */
  JsonNode query(String sql, String sessionZone) {
    ArrayNode rows = Json.MAPPER.createArrayNode();
    JsonNode page =
        send(
            request(address + "/v1/statement")
                .header("X-Trino-Catalog", "hive")
                .header("X-Trino-Schema", "default")
                .header("X-Trino-Time-Zone", sessionZone)
                .header("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME")
                .POST(HttpRequest.BodyPublishers.ofString(sql)));
    while (page.has("nextUri")) {
      page = send(request(page.get("nextUri").asText()));
      for (JsonNode values : page.path("data")) {
        ObjectNode row = rows.addObject();
        for (int at = 0; at < values.size(); at++) {
          row.set(page.get("columns").get(at).get("name").asText(), values.get(at));
        }
      }
    }
    return page.has("error") ? page.get("error").get("message") : rows;
  }

  /** Waits until the server has found itself as a worker, which takes seconds after its start. */
  void awaitWorker(String table) {
    server.await(
        "Trino has a worker",
        () -> !query("SELECT * FROM " + table, "UTC").asText().startsWith("No nodes available"));
  }

  @Override
  public void close() {
    server.close();
  }

  private static HttpRequest.Builder request(String uri) {
    return HttpRequest.newBuilder(URI.create(uri)).header("X-Trino-User", "restate");
  }

  private JsonNode send(HttpRequest.Builder request) {
    HttpResponse<String> response =
        TestFiles.unchecked(
            () -> client.send(request.build(), HttpResponse.BodyHandlers.ofString()));
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Values.parse(response.body());
  }
}
