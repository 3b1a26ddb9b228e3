package restate.format.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TextFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.format.ReadHints;
import restate.model.Dialect;
import restate.testing.ReadTranscript;
import restate.testing.TestFiles;

class ConfluentValuesTest {
  private static final ReadHints AS_RELEASED =
      ReadHints.replay(Dialect.of("avro", null), Optional.empty());
  private static final String DAY_AND_COUNT =
      """
      file {
        name: "e.proto" syntax: "editions" edition: EDITION_2023 dependency: "google/type/date.proto"
        message_type {
          name: "E"
          field { name: "event_time" number: 1 type: TYPE_INT64 }
          field { name: "day" number: 2 type_name: "google.type.Date" }
          field { name: "count" number: 3 type: TYPE_INT32 }
        }
      }
      """;
  private static final String EVENT = "00" + "08f0f1dac305" + "120308e10f";

  @TempDir Path folder;

  @Test
  void unionNamesItsBranchUnlessTheFileWasLoadedWithoutUnions() throws IOException {
    String record =
        "{'type':'record','name':'shop.%','fields':[{'name':'event_time','type':'long'}]}";
    String union = "[" + record.replace("%", "Added") + "," + record.replace("%", "Removed") + "]";
    Path file = landed(WriterSchema.AVRO, union.replace('\'', '"'), "02" + "e0e3b5870b");

    ReadTranscript fresh = read(file, "avro_type: string", "", ReadHints.NONE);

    assertThat(fresh.values()).containsExactly("['shop.Removed']");
    ReadHints recorded = ReadHints.replay(fresh.dialect(), Optional.empty());
    assertThat(read(file, "avro_type: string", "", recorded).items()).isEqualTo(fresh.items());
    assertThat(read(file, "avro_type: string", "", AS_RELEASED).items().get(0))
        .contains("its Avro schema is not a record");
  }

  @Test
  void storedProtobufSchemaIsCompletedUnlessTheFileWasLoadedWithoutThat() throws IOException {
    Path file = landed(WriterSchema.PROTOBUF, base64(DAY_AND_COUNT), EVENT);
    String columns = "day: string, count: int";

    assertThat(read(file, columns, "", ReadHints.NONE).values().get(0)).contains("2017", "null");
    assertThat(read(file, columns, "", AS_RELEASED).values().get(0))
        .contains("#1")
        .doesNotContain("null");
  }

  @Test
  void configuredMessageStandsInForAStoredSchemaThatLacksAType() throws IOException {
    TestFiles.write(folder.resolve("e.desc"), Base64.getDecoder().decode(base64(DAY_AND_COUNT)));
    String lacking = DAY_AND_COUNT.replace("google.type.Date", "acme.Day");
    Path file = landed(WriterSchema.PROTOBUF, base64(lacking), EVENT);
    String source = "protobuf: {descriptor: e.desc, message: E}";

    assertThat(read(file, "day: string, count: int", source, ReadHints.NONE).values().get(0))
        .contains("2017");
  }

  private static String base64(String descriptors) throws IOException {
    return Base64.getEncoder()
        .encodeToString(TextFormat.parse(descriptors, FileDescriptorSet.class).toByteArray());
  }

  /** Returns a file with one value, which is given in hexadecimal and without its schema's id. */
  private Path landed(String type, String schema, String value) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    KafkaFile file = new KafkaFile(bytes, "topic", false, List.of());
    byte[] framed = HexFormat.of().parseHex("0000000007" + value);
    file.append(0, 0, 0, null, framed, Optional.of(new WriterSchema(type, schema)));
    file.finish();
    return TestFiles.write(folder.resolve("file"), bytes.toByteArray());
  }

  private static ReadTranscript read(Path file, String columns, String source, ReadHints hints) {
    String yaml = "columns: {event_time: timestamp, " + columns + "}\nsource: {" + source + "}";
    return ReadTranscript.ofBothPaths(file, "file", yaml, hints, spec -> spec);
  }
}
