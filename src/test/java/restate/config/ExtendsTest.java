package restate.config;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

class ExtendsTest {
  @TempDir Path folder;

  private void write(String file, String yaml) {
    TestFiles.write(folder.resolve(file), yaml);
  }

  private TableSettings read(String yaml) {
    write("restate.yaml", yaml);
    return TestSettings.read(folder).table();
  }

  @Test
  void mergesSectionsAndReplacesListsAndValuesDownAChain() {
    write(
        "_all.yaml",
        """
        columns: {id: string, n: int, event_time: timestamp}
        unique: {key: [id, n], within: 2h}
        source: {settle: 1m, archive: move}
        """);
    write("_team.yaml", "extends: _all.yaml\nsource: {settle: 2m}\ncolumns: {team: string}");

    TableSettings table =
        read("extends: _team.yaml\ntable: t\ncolumns: {own: int, n: bigint}\nunique: {key: [own]}");

    assertThat(table.columns())
        .hasToString("[id string, n bigint, event_time timestamp, team string, own int]");
    assertThat(table.shaping().unique().orElseThrow().columns()).containsExactly("own");
    assertThat(table.shaping().unique().orElseThrow().within()).hasHours(2);
    assertThat(table.source().settle()).isEqualTo(Duration.ofMinutes(2));
    assertThat(table.source().move()).isTrue();
  }

  @Test
  void nullUnsetsAKeyAndAnEmptySectionDoesNot() {
    write(
        "_base.yaml",
        """
        columns: {id: {type: string, mask: hmac}, n: int, event_time: timestamp}
        unique: {key: id}
        source: {null-marker: NA, ready-marker: _DONE}
        """);

    TableSettings unset =
        read(
            """
            extends: _base.yaml
            table: t
            columns: {n: ~, id: {mask: null}}
            unique: null
            retention: {table: null}
            source: {null-marker: null, ready-marker: 'null'}
            """);
    TableSettings empty = read("extends: _base.yaml\ntable: t\ncolumns:\nunique: {}");

    assertThat(unset.columns()).hasToString("[id string, event_time timestamp]");
    assertThat(unset.shaping().rules().masked()).isEmpty();
    assertThat(unset.shaping().unique()).isEmpty();
    assertThat(unset.source().read().nullMarker()).isEqualTo("null");
    assertThat(unset.source().readyMarker()).contains("null");
    assertThat(empty.shaping().rules().masked()).containsExactly("id");
    assertThat(empty.shaping().unique()).isPresent();
  }

  @Test
  void nullIsTextInAFileThatExtendsNone() {
    String yaml = "table: t\nsource: {null-marker: ~, ready-marker: null}";
    write("_base.yaml", yaml);

    for (String text : List.of(yaml, "extends: _base.yaml")) {
      assertThat(read(text).source().read().nullMarker()).isEqualTo("~");
      assertThat(read(text).source().readyMarker()).contains("null");
    }
  }

  @Test
  void aRelativePathStartsAtTheFileThatHasIt() {
    write(
        "common/base.yaml",
        """
        landing: in
        layout: iceberg
        iceberg: {catalog: {type: jdbc, uri: "jdbc:sqlite:c.db", warehouse: w}}
        """);

    TableSettings table =
        read("extends: common/base.yaml\ntable: t\niceberg: {catalog: {warehouse: lake}}");

    CatalogSettings catalog = IcebergSettings.of(table).catalog();
    assertThat(table.requireLanding()).hasToString(folder + "/common/in");
    assertThat(catalog.sqliteFile()).contains(folder.resolve("common/c.db"));
    assertThat(catalog.plain()).containsEntry("warehouse", "file://" + folder + "/lake");
    assertThat(table.state()).hasToString(folder + "/.restate/default.t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          extends: gone.yaml          | base.yaml, line 2: extends names
          extends: .                  | base.yaml, line 2: cannot read the file that extends names
          extends: restate.yaml       | base.yaml, line 2: extends goes in a circle
          extends: link/base.yaml     | base.yaml, line 2: extends goes in a circle
          extends: [a.yaml, b.yaml]   | base.yaml, line 2: extends takes one file
          grain: [                    | base.yaml, line 2: this is not valid YAML
          grain: week                 | base.yaml, line 2: grain cannot be
          source: {zone: a, zone: b}  | base.yaml, line 2: source.zone is set twice
          source: {zoen: UTC}         | base.yaml, line 2: unknown key source.zoen
          """)
  void namesTheFileAndLineOfAFault(String line, String message) throws IOException {
    Files.createSymbolicLink(folder.resolve("link"), folder);
    write("base.yaml", "landing: in\n" + line);

    assertThatThrownBy(() -> read("extends: base.yaml\ntable: t\nsource: {zone: UTC}"))
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          grain: day ^ grain: day | grain: ~              | base.yaml, line 2
          grain: day              | grain: ~ ^ grain: day | restate.yaml, line 4
          """)
  void refusesAKeyThatIsSetTwiceEvenIfOneIsUnset(String base, String own, String place) {
    write("base.yaml", base.replace(" ^ ", "\n"));

    assertThatThrownBy(() -> read("extends: base.yaml\ntable: t\n" + own.replace(" ^ ", "\n")))
        .hasMessageContaining(place + ": grain is set twice");
  }

  @Test
  void readsAliasesAndWindowsFilesAndExtendsNothingForNull() {
    write(
        "base.yaml", "\uFEFFextends: ~\r\ncolumns:\r\n  a: &text {type: string}\r\n  b: *text\r\n");

    TableSettings table =
        read("\uFEFFextends: base.yaml\r\ntable: t\r\ncolumns: {b: {type: int}}\r\n");

    assertThat(table.columns()).hasToString("[a string, b int]");
  }

  @Test
  void limitsWhatAliasesCanMake() {
    write("base.yaml", "table: t");
    String keys = IntStream.range(0, 40).mapToObj(i -> "k" + i + ": *all").collect(joining(", "));

    assertThatThrownBy(() -> read("extends: base.yaml\nsource: &all {" + keys + "}"))
        .hasMessageContaining("line 2: extends would merge over 100000 keys");
  }

  @Test
  void limitsTheChain() {
    for (int i = 1; i <= 10; i++) {
      write(i + ".yaml", i < 10 ? "extends: " + (i + 1) + ".yaml" : "table: t");
    }

    assertThat(read("extends: 2.yaml").name()).hasToString("default.t");
    assertThatThrownBy(() -> read("extends: 1.yaml")).hasMessageContaining("more than 10 files");
  }

  @Test
  void defaultsAreNoTableAndAStateFolderInThemServesOnlyOne() {
    TestPipeline site = TestPipeline.inMemory();
    site.land("2017011200-1.json", "{\"event_time\": \"2017-01-12 00:00:00\"}\n");
    String defaults = "landing: ../landing\ncolumns: {event_time: timestamp}\n";
    TestFiles.write(site.path("feeds/_base.yaml"), defaults + "state: ../state");
    TestFiles.write(site.path("feeds/a.yaml"), "extends: _base.yaml\ntable: a");
    TestFiles.write(site.path("feeds/b.yaml"), "extends: _base.yaml\ntable: b");

    site.run("load", "--config", "feeds").exits(2).says("Give each table its own state folder");
    TestFiles.write(site.path("feeds/b.yaml"), "extends: _base.yaml\ntable: b\nstate: ~");

    assertThat(site.ok("load", "--config", "feeds").each("tables", "table")).hasSize(2);
    assertThat(site.ok("status", "--config", "feeds").each("tables", "table")).hasSize(2);
  }
}
