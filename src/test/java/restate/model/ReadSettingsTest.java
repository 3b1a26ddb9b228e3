package restate.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.format.protobuf.ProtobufSchema;
import restate.storage.Json;

class ReadSettingsTest {
  private static final String BEFORE =
      "`time_format`:null,`delimiter`:null,`header`:null,`quotes`:null,`encoding`:null,`null_marker`:null,"
          + "`decimal_mark`:null,`ignore_extra_columns`:false,`schemas`:null,`backslash_escapes`:true,";
  private static final String AFTER = "`max_expansion`:7,`named_branches`:true";

  /** The notes of an erased file have a checksum of this text, so even its order must stay. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "w3c | ''",
        "regex | `line_pattern`:`combined`,",
        "jsonl | `records`:`a.b`,",
        "protobuf | `protobuf`:{`message`:`m`,`descriptors`:`d`,`indexes`:[0,1]},"
      })
  void keyOfAFormatIsStoredAsEarlierReleasesStoredIt(String format, String key) throws IOException {
    String stored = ("{`format`:`" + format + "`," + BEFORE + key + AFTER + "}").replace('`', '"');
    assertThat(Json.text(Json.MAPPER.readValue(stored, ReadSettings.class))).isEqualTo(stored);
  }

  @Test
  void storedKeyEqualsTheConfiguredOne() throws IOException {
    ProtobufSchema schema = new ProtobufSchema("m", "d", List.of(0, 1));
    String json = "{`format`:`protobuf`," + BEFORE + "`protobuf`:" + Json.text(schema) + "}";
    ReadSettings stored = Json.MAPPER.readValue(json.replace('`', '"'), ReadSettings.class);
    assertThat(stored.options()).isEqualTo(ReadSettings.optionOf("protobuf", schema));
    assertThat(stored.option("protobuf", ProtobufSchema.class)).contains(schema);
    assertThat(Json.MAPPER.readValue(Json.text(ReadSettings.DETECTED), ReadSettings.class))
        .isEqualTo(ReadSettings.DETECTED);
  }
}
