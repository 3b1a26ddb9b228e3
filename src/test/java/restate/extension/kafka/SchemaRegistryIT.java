package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.storage.Json;
import restate.testing.Event;
import restate.testing.ProtobufSamples;
import restate.testing.TestFiles;

/** Lands values whose schemas are in Apicurio Registry, through its Confluent-compatible API. */
@Tag("peers")
class SchemaRegistryIT extends ConfluentPipeline {
  private final String address = Broker.freeAddress();
  private final String url = "http://" + address + "/apis/ccompat/v6";

  @Test
  void schemasAreFetchedWhenLandingAndNeverAgain() throws IOException, InterruptedException {
    TestFiles.write(pipeline.path("events.desc"), ProtobufSamples.DESCRIPTORS.toByteArray());
    configureValues(
        "registry: '" + url + "'",
        "protobuf: {descriptor: events.desc, message: shop.Event}, max-rejects: 1");
    Process registry = startRegistry();
    try {
      register(
          "part",
          "AVRO",
          "{\"type\":\"record\",\"name\":\"Part\",\"fields\":[{\"name\":\"text\",\"type\":\"string\"}]}",
          List.of());
      List<Map<String, Object>> part =
          List.of(Map.of("name", "Part", "artifactId", "part", "version", "1"));
      sendFramed(register("a", "AVRO", AVRO_SCHEMA, List.of()), avro("avro"));
      sendFramed(
          register("b", "AVRO", AVRO_SCHEMA.replace("\"string\"", "\"Part\""), part),
          avro("referred"));
      sendFramed(
          register(
              "c",
              "JSON",
              "{\"$schema\":\"http://json-schema.org/draft-07/schema#\",\"type\":\"object\"}",
              List.of()),
          "{\"event_time\":1484175600,\"note\":\"json\"}".getBytes(UTF_8));
      sendFramed(
          register(
              "d",
              "PROTOBUF",
              "syntax = \"proto3\"; message Unused {} message Event { string note = 2; }",
              List.of()),
          protobuf());
      sendFramed(4_711, avro("unknown"));
      pipeline.ok("land");
    } finally {
      registry.destroyForcibly().waitFor();
    }

    assertThat(pipeline.ok("load").each("periods", "rejected")).containsExactly("1");
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    assertThat(pipeline.query("SELECT note FROM $T").findValuesAsText("note"))
        .containsExactlyInAnyOrder("avro", "{\"text\":\"referred\"}", "json", "protobuf");
  }

  private Process startRegistry() throws IOException {
    Path folder = Path.of(System.getProperty("restate.install")).resolveSibling("schema-registry");
    Path jar =
        TestFiles.files(folder).stream()
            .filter(file -> file.toString().endsWith("-runner.jar"))
            .findFirst()
            .orElseThrow();
    Path log = pipeline.path("registry.log");
    Process registry =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/java",
                "-Dquarkus.http.host=127.0.0.1",
                "-Dquarkus.http.port=" + address.replaceFirst(".*:", ""),
                "-jar",
                jar.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    TestFiles.await(
        "the registry listens",
        () -> !registry.isAlive() || TestFiles.read(log).contains("Listening on"));
    return registry;
  }

  /** This version takes references only through its own API. It serves them through both. */
  private int register(
      String subject, String type, String schema, List<Map<String, Object>> references)
      throws IOException, InterruptedException {
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .send(
                HttpRequest.newBuilder(
                        URI.create(
                            "http://" + address + "/apis/registry/v2/groups/default/artifacts"))
                    .version(HttpClient.Version.HTTP_1_1)
                    .header("Content-Type", "application/create.extended+json")
                    .header("X-Registry-ArtifactId", subject)
                    .header("X-Registry-ArtifactType", type)
                    .POST(
                        HttpRequest.BodyPublishers.ofString(
                            Json.text(Map.of("content", schema, "references", references))))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return Json.MAPPER.readTree(response.body()).get("contentId").asInt();
  }
}
