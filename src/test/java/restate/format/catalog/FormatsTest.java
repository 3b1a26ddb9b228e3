package restate.format.catalog;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import restate.config.Configuration;
import restate.config.FormatSettings;
import restate.config.KeyGroup;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.format.Format;
import restate.format.protobuf.ProtobufFormat;
import restate.format.protobuf.ProtobufSchema;
import restate.model.ReadSettings;
import restate.storage.Json;
import restate.testing.TestFiles;

class FormatsTest {
  private static final Set<String> SHARED = Set.of("batch", "bundle", "catalog", "record", "text");

  @Test
  void everyFolderOfAFormatIsInTheList() {
    Path root = Path.of("src/main/java/restate/format");
    Set<String> folders =
        TestFiles.files(root).stream()
            .map(root::relativize)
            .filter(file -> file.getNameCount() > 1)
            .map(file -> file.getName(0).toString())
            .collect(toSet());

    // Kafka's records are in Avro files, and have no value of source.format.
    assertThat(
            Formats.ALL.stream()
                .map(format -> format.getClass().getPackageName().replace("restate.format.", "")))
        .containsExactlyInAnyOrderElementsOf(
            Sets.difference(folders, Sets.union(SHARED, Set.of("kafka"))));
  }

  @Test
  void newFormatBringsItsOwnKeyIntoTheConfigurationAndTheLedger() throws IOException {
    KeyGroup keys = new KeyGroup(FormatSettings.TITLE);
    ValueKey<String> rowTag = keys.value("source.row-tag", ValueType.TEXT, "The tag of a row.");
    Format xml =
        new Format("xml") {
          @Override
          public Optional<OwnKey> key() {
            return Optional.of(new OwnKey(keys, true, rowTag::get));
          }
        };
    List<Format> formats = ImmutableList.<Format>builder().addAll(Formats.ALL).add(xml).build();

    ReadSettings read =
        Configuration.draft("source: {row-tag: item}", Path.of("."), formats).source().read();
    ReadSettings stored = Json.MAPPER.readValue(Json.text(read), ReadSettings.class);

    assertThat(stored).isEqualTo(read);
    assertThat(stored.format()).isEqualTo("xml");
    assertThat(stored.option("row-tag", String.class)).contains("item");
    assertThatThrownBy(() -> Configuration.draft("source: {format: xml}", Path.of("."), formats))
        .hasMessage("source.format xml needs source.row-tag.");
    assertThatThrownBy(
            () -> Configuration.draft("source: {format: json, row-tag: a}", Path.of("."), formats))
        .hasMessage("source.row-tag is for the format xml, not jsonl.");
  }

  @Test
  void storedFieldsOfANewerReleaseAreIgnored() throws IOException {
    ObjectNode json = Json.MAPPER.valueToTree(ReadSettings.DETECTED);
    json.put("later", 1);
    ObjectNode schema = json.putObject("protobuf").put("message", "m").put("descriptors", "");
    schema.put("later", 1).putArray("indexes");

    ReadSettings stored = Json.MAPPER.treeToValue(json, ReadSettings.class);

    assertThat(ProtobufFormat.schemaIn(stored)).contains(new ProtobufSchema("m", "", List.of()));
  }
}
