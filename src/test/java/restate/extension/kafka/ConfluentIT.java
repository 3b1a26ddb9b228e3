package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.TextFormat;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import restate.storage.Json;
import restate.testing.Event;
import restate.testing.ProtobufSamples;
import restate.testing.TestFiles;

/** {@link SchemaRegistryIT} has a real registry. This one adds what that registry cannot answer. */
class ConfluentIT extends ConfluentPipeline {
  private static final String GUID = "00112233-4455-6677-8899-aabbccddeeff";

  @AutoClose private final StandInRegistry standIn = new StandInRegistry();

  @Test
  void schemaThatAHeaderNamesIsKeptWithTheFile() {
    String other = GUID.replace("ff", "00");
    standIn.answer("/schemas/guids/" + GUID, Map.of("schema", AVRO_SCHEMA));
    answerProtobuf("/schemas/guids/" + other + "?", ProtobufSamples.DESCRIPTORS.getFile(0));
    configureValues(standIn.key(), "");
    sendValue(avro("erased"), header("01" + GUID));
    sendValue(avro("avro"), header("01" + GUID));
    sendValue(ProtobufSamples.event(PROTOBUF_EVENT).toByteArray(), header("01" + other + "0202"));
    sendValue("{\"event_time\":1484175600,\"note\":\"json\"}".getBytes(UTF_8), header("07"));
    pipeline.ok("land");
    standIn.close();

    pipeline.ok("load");
    pipeline.ok("erase", "--column", "note", "--value", "erased", "--reason", "asked");

    assertThat(pipeline.query("SELECT note FROM $T").findValuesAsText("note"))
        .containsExactlyInAnyOrder("avro", "protobuf", "json");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void idIsLookedUpInTheContextOfTheTopicsSubjectAndSoAreItsDeletedReferences() {
    standIn.answer("/schemas/ids/1", Map.of("schema", AVRO_SCHEMA.replace("note", "other")));
    standIn.answer(
        "/schemas/ids/1?subject=" + topic + "-value",
        Map.of(
            "subject",
            ":.team:" + topic + "-value",
            "schema",
            AVRO_SCHEMA.replace("\"string\"", "\"Note\""),
            "references",
            List.of(Map.of("name", "Note", "subject", "note", "version", 2))));
    standIn.answer(
        "/subjects/:.team:note/versions/2?deleted=true",
        Map.of("schema", "{\"type\":\"fixed\",\"name\":\"Note\",\"size\":3}"));
    configureValues(standIn.key(), "");
    sendFramed(1, avro("ab"));

    pipeline.ok("land");

    assertThat(notes()).containsExactly("\\u0004ab");
  }

  @Test
  void contextInTheUrlServesSubjectsOfAnyName() {
    standIn.answer("/contexts/.team/schemas/ids/1", Map.of("schema", AVRO_SCHEMA));
    configureValues(standIn.key().replaceFirst("'$", "/contexts/.team'"), "");
    sendFramed(1, avro("found"));

    pipeline.ok("land");

    assertThat(notes()).containsExactly("found");
  }

  @Test
  void protobufSchemaMayLeaveOutOnlyTheTypesThatTheRegistryKnows() throws IOException {
    String file =
        """
        syntax: "proto3" dependency: ["google/type/date.proto", "acme/part.proto"]
        message_type {
          name: "E"
          field { name: "event_time" number: 1 type: TYPE_INT64 }
          field { name: "day" number: 2 type_name: "google.type.Date" }
        }
        message_type { name: "F" field { name: "part" number: 1 type_name: "acme.Part" } }
        """;
    answerProtobuf(
        "/schemas/ids/1?subject=" + topic + "-value&",
        TextFormat.parse(file, FileDescriptorProto.class));
    configureValues(standIn.key(), "max-rejects: 1");
    sendFramed(1, HexFormat.of().parseHex("00" + "08f0f1dac305" + "120308e10f"));
    sendFramed(1, HexFormat.of().parseHex("0202" + "0a020801"));
    pipeline.ok("land");

    pipeline.ok("load");

    assertThat(pipeline.query("SELECT rest FROM $T").findValuesAsText("rest"))
        .containsExactly("{\"day\":{\"year\":2017,\"month\":0,\"day\":0}}");
    assertThat(pipeline.ok("rejects").json().findValuesAsText("reason"))
        .singleElement()
        .asString()
        .contains("lacks the type acme.Part", "source.protobuf");
  }

  @Test
  void unionOfAvroRecordsGivesTheFieldsOfEachValuesBranch() {
    String link = "{\"type\":\"string\",\"java-class\":\"java.net.URI\"}";
    String second = AVRO_SCHEMA.replace("\"E\"", "\"F\"").replace("\"string\"", link);
    TestFiles.write(
        pipeline.path("schemas/7.avsc"), "[" + AVRO_SCHEMA + ",\"long\"," + second + "]");
    configureValues("schemas: schemas", "max-rejects: 1");
    sendFramed(7, Bytes.concat(new byte[] {0}, avro("first")));
    sendFramed(7, new byte[] {2, 2});
    sendFramed(7, Bytes.concat(new byte[] {4}, avro("urn:a")));

    pipeline.ok("land");

    assertThat(notes()).containsExactly("first", "urn:a");
    pipeline.run("check", "--rows", "landing").says("not a record");
  }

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
              exchange.getRequestURI().toString().matches("/schemas/ids/3.*format=serialized")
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

  private void answerProtobuf(String request, FileDescriptorProto file) {
    standIn.answer(request, Map.of("schemaType", "PROTOBUF", "schema", "syntax = \"proto3\";"));
    String serialized = Base64.getEncoder().encodeToString(file.toByteArray());
    standIn.answer(
        request + "format=serialized", Map.of("schemaType", "PROTOBUF", "schema", serialized));
  }

  private static Header header(String hexadecimal) {
    return new RecordHeader(
        "__value_schema_id", HexFormat.of().parseHex(hexadecimal.replace("-", "")));
  }
}
