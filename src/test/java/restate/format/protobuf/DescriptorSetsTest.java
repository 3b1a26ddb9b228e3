package restate.format.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TextFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.format.record.JsonValues;
import restate.testing.CheckRunner;
import restate.testing.TestFiles;

class DescriptorSetsTest {
  private static final String EDITION =
      """
      file {
        name: "e.proto" syntax: "editions" edition: EDITION_2023 FILE_OPTIONS
        enum_type { name: "Kind" value { name: "VIEW" number: 0 } }
        message_type {
          name: "E"
          field { name: "event_time" number: 1 type: TYPE_STRING }
          field { name: "usual" number: 2 type: TYPE_INT32 }
          field { name: "implicit" number: 3 type: TYPE_INT32 options { features { field_presence: IMPLICIT } } }
          field { name: "explicit" number: 4 type: TYPE_BOOL options { features { field_presence: EXPLICIT } } }
          field { name: "kind" number: 5 type: TYPE_ENUM type_name: ".Kind" }
          field { name: "part" number: 6 type: TYPE_MESSAGE type_name: ".E.Part" options { features { message_encoding: DELIMITED } } }
          nested_type { name: "Part" field { name: "n" number: 1 type: TYPE_INT32 } }
        }
      }
      """;
  private static final String COLUMNS =
      "usual: int, implicit: int, explicit: boolean, kind: string, part: 'struct<n:int>'";

  @TempDir Path folder;

  @Test
  void fieldsOfAnEditionTrackPresenceUnlessTheyOptOut() throws IOException {
    CheckRunner checker = checker(EDITION.replace("FILE_OPTIONS", ""), COLUMNS);

    assertThat(checker.rows(message(""))).containsExactly("[$T,null,0,null,null,null]");
    assertThat(checker.rows(message("1000" + "2000" + "2800")))
        .containsExactly("[$T,0,0,false,`VIEW`,null]");
  }

  @Test
  void fileOfAnEditionMayOptOutForAllItsFields() throws IOException {
    String implicit = "options { features { field_presence: IMPLICIT } }";

    assertThat(checker(EDITION.replace("FILE_OPTIONS", implicit), COLUMNS).rows(message("")))
        .containsExactly("[$T,0,0,null,`VIEW`,null]");
  }

  @Test
  void editionHasOpenEnumsAndDelimitedMessages() throws IOException {
    assertThat(checker(EDITION.replace("FILE_OPTIONS", ""), COLUMNS).rows(message("2807" + "3334")))
        .containsExactly("[$T,null,0,null,`7`,{`n`:null}]");
  }

  @Test
  void editionThatALedgerRecordedAsItWasGivesTheSameRowsAgain() throws IOException {
    String recorded = Base64.getEncoder().encodeToString(set(EDITION.replace("FILE_OPTIONS", "")));
    ProtobufSchema schema = new ProtobufSchema("E", recorded, List.of(0));

    assertThat(JsonValues.write(ProtobufRecords.of(1, schema.link(), new byte[0]).values()))
        .isEqualTo("[\"\",0,0,false,\"VIEW\",null]");
  }

  @Test
  void typesThatARegistryKnowsNeedNotBeInTheSet() throws IOException {
    CheckRunner checker =
        checker(
            """
            file {
              name: "e.proto" syntax: "proto3"
              dependency: ["google/type/datetime.proto", "confluent/type/decimal.proto", "confluent/meta.proto"]
              message_type {
                name: "E"
                field { name: "event_time" number: 1 type: TYPE_STRING }
                field { name: "zone" number: 2 type_name: "google.type.TimeZone" }
                field { name: "price" number: 3 type_name: "confluent.type.Decimal" }
              }
            }
            """,
            "zone: 'struct<id:string,version:string>', price: 'decimal(5,2)'");

    assertThat(checker.rows(message("12030a015a" + "1a050a01851802")))
        .containsExactly("[$T,{`id`:`Z`,`version`:``},-1.23]");
  }

  private CheckRunner checker(String descriptors, String columns) throws IOException {
    TestFiles.write(folder.resolve("e.desc"), set(descriptors));
    return new CheckRunner(folder, columns).source("protobuf: {descriptor: e.desc, message: E}");
  }

  private static byte[] set(String text) throws IOException {
    return TextFormat.parse(text, FileDescriptorSet.class).toByteArray();
  }

  /** Returns a file of one message, with the event time and then these fields in hexadecimal. */
  private static byte[] message(String fields) {
    byte[] time = CheckRunner.TIME.getBytes(UTF_8);
    byte[] message =
        Bytes.concat(new byte[] {10, (byte) time.length}, time, HexFormat.of().parseHex(fields));
    return Bytes.concat(new byte[] {(byte) message.length}, message);
  }
}
