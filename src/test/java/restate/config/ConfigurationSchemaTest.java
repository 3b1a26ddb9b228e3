package restate.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;
import restate.app.InstalledExtensions;
import restate.format.catalog.Formats;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Runs the schema in a validator, on YAML that is typed as an editor types it. */
class ConfigurationSchemaTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TEXT =
      ConfigurationSchema.text(InstalledExtensions.ALL.settings(), Formats.ALL);
  private static final SchemaRegistry REGISTRY =
      SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);
  private static final Schema SCHEMA = REGISTRY.getSchema(TEXT);
  private static final List<String> VALUES =
      List.of("0", "1", "010", "0.5", "TRUE", "false", "no", "null", "1 h", "5%", "a.b", "int");

  @Test
  void schemaObeysItsDraft() throws IOException {
    Schema draft =
        REGISTRY.getSchema(SchemaLocation.of(SpecificationVersion.DRAFT_2020_12.getDialectId()));

    assertThat(draft.validate(JSON.readTree(TEXT))).isEmpty();
  }

  @Test
  void examplesAreAccepted() {
    List<Path> files =
        Stream.concat(
                Stream.of(Path.of("restate.yaml")), TestFiles.files(Path.of("examples")).stream())
            .filter(file -> file.toString().endsWith(".yaml"))
            .toList();

    assertThat(files)
        .hasSizeGreaterThan(10)
        .allSatisfy(file -> assertThat(faults(TestFiles.read(file))).isEmpty());
  }

  @Test
  void eachValueThatAKeyParsesIsAccepted() {
    for (ValueKey<?> key : valueKeys()) {
      List<String> own = new ArrayList<>(key.type().words());
      key.defaultText().ifPresent(own::add);
      assertThat(own).as("%s", key.steps()).allMatch(value -> parses(key, value));

      Stream.of(own, Lists.transform(own, word -> word.toUpperCase(Locale.ROOT)), VALUES)
          .flatMap(List::stream)
          .filter(value -> parses(key, value))
          .flatMap(value -> Stream.of("", value, "'" + value + "'"))
          .distinct()
          .flatMap(value -> documents(key, value))
          .forEach(yaml -> assertThat(faults(yaml)).as(yaml).isEmpty());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "{extends: _base.yaml, source: , hive: {}}",
        "partition-by: [country, {name: dt, type: date}]",
        "columns: {a: int, b: {type: string, from: [x, y], stored: False}}",
        "iceberg: {catalog: {type-env: KIND, s3.path-style-access: true, token-env: TOKEN}}"
      })
  void otherFormsAreAccepted(String yaml) {
    assertThat(faults(yaml)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "layuot: acid",
        "layout: acdi",
        "layout: true",
        "layout: [acid]",
        "source: csv",
        "source: {setle: 1m}",
        "source: {settle: 10}",
        "source: {settle: 10min}",
        "source: {header: maybe}",
        "source: {max-event-hours: many}",
        "source: {drop: [{feild: a}]}",
        "source: {drop: {feild: a}}",
        "source: {protobuf: {mesage: a}}",
        "columns: [a, b]",
        "columns: {a: {typ: int}}",
        "partition-by: [{nmae: dt}]",
        "iceberg: {catalog: {type: glue}}",
        "hive: {settings: {a: {b: c}}}",
        "rollups: {r: {export: {uri: x}}}"
      })
  void mistakeIsRefused(String yaml) {
    assertThat(faults(yaml)).isNotEmpty();
  }

  @Test
  void initNamesASchemaThatItWritesBesideTheConfiguration(@TempDir Path folder) {
    TestPipeline pipeline = new TestPipeline(folder);
    TestFiles.write(folder.resolve("in/2017011201.csv"), "id,time\na,2017-01-12 01:00:00\n");
    Path schema = folder.resolve("conf/.restate-schema.json");

    pipeline.ok("init", "in", "--config", "conf/a.yaml", "--dry-run");
    assertThat(folder.resolve("conf")).doesNotExist();

    TestFiles.write(schema, "an older release's");
    pipeline.ok("init", "in", "--config", "conf/a.yaml");

    String written = TestFiles.read(folder.resolve("conf/a.yaml"));
    assertThat(written).startsWith("# yaml-language-server: $schema=.restate-schema.json\n");
    assertThat(schema).hasContent(TEXT);
    assertThat(faults(written)).isEmpty();
  }

  private static List<ValueKey<?>> valueKeys() {
    return KeyTree.groups(new FormatKeys(Formats.ALL), InstalledExtensions.ALL.settings()).stream()
        .flatMap(group -> group.keys().stream())
        .filter(ValueKey.class::isInstance)
        .<ValueKey<?>>map(key -> (ValueKey<?>) key)
        .toList();
  }

  private static boolean parses(ValueKey<?> key, String value) {
    try {
      key.type().parse(value, Path.of("/"));
      return true;
    } catch (IllegalArgumentException | DateTimeException e) {
      return false;
    }
  }

  /** Returns a file that sets only this key, with each list as a list and as a single element. */
  private static Stream<String> documents(Key key, String value) {
    String listed = value;
    String single = value;
    for (String step : Lists.reverse(key.steps())) {
      String name = step.replace(Key.LIST, "");
      listed = "{" + name + ": " + (step.equals(name) ? listed : "[" + listed + "]") + "}";
      single = "{" + name + ": " + single + "}";
    }
    return Stream.of(listed, single).distinct();
  }

  private static List<String> faults(String yaml) {
    Load editor = new Load(LoadSettings.builder().setSchema(new CoreSchema()).build());
    JsonNode document = JSON.valueToTree(editor.loadFromString(yaml));
    return Lists.transform(SCHEMA.validate(document), Object::toString);
  }
}
