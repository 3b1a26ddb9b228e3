package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.storage.Json;
import restate.testing.Event;
import restate.testing.ProtobufSamples;
import restate.testing.TestFiles;

/** {@link SchemaRegistryIT} has a real registry. This one adds what that registry cannot answer. */
class ConfluentIT extends ConfluentPipeline {
  @Test
  void schemaFromAFolderIsKeptWithTheFile() {
    configureValues("schemas: schemas", "max-rejects: 1");
    TestFiles.write(pipeline.path("schemas/7.avsc"), AVRO_SCHEMA);
    sendFramed(7, avro("first"));
    sendFramed(8, avro("late"));
    sendFramed(7, avro("second"));
    sendFramed(9, "{\"event_time\":1484175600,\"note\":\"json\"}".getBytes(UTF_8));
    pipeline.ok("land");
    TestFiles.delete(pipeline.path("schemas/7.avsc"));

    pipeline.ok("load");

    assertThat(pipeline.ok("rejects").json().findValuesAsText("reason"))
        .singleElement()
        .asString()
        .contains("offset 1", "8.avsc");
    TestFiles.write(pipeline.path("schemas/8.avsc"), AVRO_SCHEMA);
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    assertThat(pipeline.query("SELECT note FROM $T").findValuesAsText("note"))
        .containsExactlyInAnyOrder("first", "late", "second", "json");
  }

  @Test
  void protobufValuesAreReadWithAndWithoutTheFraming() {
    TestFiles.write(pipeline.path("events.desc"), ProtobufSamples.DESCRIPTORS.toByteArray());
    configureValues("", "protobuf: {descriptor: events.desc, message: shop.Event}, max-rejects: 1");
    sendValue(ProtobufSamples.event(PROTOBUF_EVENT).toByteArray());
    sendFramed(1, protobuf());
    sendFramed(1, new byte[] {0, 8, 1});

    pipeline.ok("land");

    assertThat(notes()).containsExactly("protobuf", "protobuf");
    pipeline.run("check", "--rows", "landing").says("another message of its schema");
  }

  @Test
  void registryThatFailsLosesNoRecordAndShowsNoPassword() throws IOException {
    String descriptor =
        Base64.getEncoder().encodeToString(ProtobufSamples.DESCRIPTORS.getFile(0).toByteArray());
    HttpServer registry =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    registry.createContext(
        "/",
        exchange -> {
          boolean allowed =
              ("Basic " + Base64.getEncoder().encodeToString("etl:right-word".getBytes(UTF_8)))
                  .equals(exchange.getRequestHeaders().getFirst("Authorization"));
          String schema =
              exchange.getRequestURI().toString().equals("/schemas/ids/3?format=serialized")
                  ? descriptor
                  : "syntax = \"proto3\";";
          byte[] body =
              Json.bytes(
                  allowed
                      ? Map.of("schemaType", "PROTOBUF", "schema", schema)
                      : Map.of("error_code", 401));
          exchange.sendResponseHeaders(allowed ? 200 : 401, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    registry.start();
    String keys =
        "registry: 'http://127.0.0.1:"
            + registry.getAddress().getPort()
            + "', properties: {basic.auth.user.info: 'etl:WORD'}";
    sendValue("{\"event_time\":1484175600,\"note\":\"plain\"}".getBytes(UTF_8));
    sendFramed(3, protobuf());
    try {
      configureValues(keys.replace("WORD", "wrong-word"), "");
      assertThat(pipeline.run("land", "-v").exits(4).says("status 401", "No record is lost").err())
          .doesNotContain("wrong-word");
      configureValues(keys.replace("WORD", "right-word"), "");
      pipeline.ok("land");
    } finally {
      registry.stop(0);
    }

    assertThat(notes()).containsExactly("plain", "protobuf");
    sendFramed(4, protobuf());
    pipeline.run("land").exits(4).says("Cannot use the schema registry");
  }
}
