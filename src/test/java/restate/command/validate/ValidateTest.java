package restate.command.validate;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class ValidateTest {
  @TempDir Path folder;
  private TestPipeline site;

  @BeforeEach
  void createSite() {
    site = new TestPipeline(folder);
  }

  private void write(String file, String yaml) {
    TestFiles.write(site.path(file), yaml);
  }

  private void writeFeeds(String defaults) {
    write("feeds/_base.yaml", TestPipeline.COLUMNS + defaults);
    for (String name : List.of("a", "b", "c")) {
      write("feeds/" + name + ".yaml", "extends: _base.yaml\ntable: " + name);
    }
  }

  @Test
  void reportsEveryFaultOnceAndNoneThatFollowsFromAnother() {
    write(
        "restate.yaml",
        """
        tabel: events
        landing: in
        colour: blue
        columns:
          a: strng
          b: intt
          c: {type: int, sql: a + 1}
          d: {type: int, sql: zz + 1}
          e: string
          e: int
          event_time: timestamp
        unique:
          key:
            - a
            - x
            - y
          within: soon
        source:
          zone: Mars
          settle: 3 moons
          drop:
            - {field: e, matches: "["}
            - {equals: x}
            - {field: e, equals: fine}
            - plain
        retention: forever
        rollups:
          r:
            window: fixed 1h
            by:
              - b
              - kind
            measures:
              total: sum(amount)
          s:
            window: never
            mode: loud
            measures: {n: ";"}
            by: sort
        """);

    CommandResult result = site.json("validate").exits(2);

    assertThat(String.join(" ", result.each("faults", "line")))
        .as(result.err())
        .isEqualTo("1 3 5 6 8 10 15 16 17 19 20 22 23 25 26 32 34 36 37 38 39");
    assertThat(site.run("status").exits(2).err()).contains("line 1:", "line 15:", "line 37:");
  }

  @Test
  void checksTheRestOfAFileThatNamesNoTableOrState() {
    write("restate.yaml", "hive: {url: 'jdbc:hive2://127.0.0.1:1/'}\nunique: {within: 1h}");

    site.run("validate")
        .exits(2)
        .says("names no table", "needs a state folder", "line 2: unique needs a key", "3 faults");
  }

  @Test
  void stopsAtAHundredFaults() {
    site.configure(TestPipeline.COLUMNS + "unique:\n key:\n" + "  - nothing\n".repeat(150));

    site.run("load").exits(2).says("line 106:", "There may be more faults.");
  }

  @Test
  void stopsLookingAfterAHundredFaultsThatFollowFromAnother() {
    site.configure(
        "columns: {a: strng, event_time: date}\nunique:\n key:\n" + "  - a\n".repeat(150));

    site.run("load").exits(2).says("columns.a cannot be", "There may be more faults.");
  }

  @Test
  void aCommandThatNeedsNoTableDoesNotAskForOne() {
    write("restate.yaml", "hive: {usr: me}");

    assertThat(site.run("query", "SELECT 1").exits(2).err()).contains("hive.usr").hasLineCount(1);
    assertThat(site.run("init", "--config", "new.yaml", "--catalog", "type=x").exits(2).err())
        .contains("iceberg.catalog.type cannot be")
        .hasLineCount(1);
    site.run("load").exits(2).says("hive.usr", "names no table");
  }

  @Test
  void tellsExportsApartByTheirWholeUrlAndShowsNoPartOfAPassword() {
    String rollup =
        "rollups: {r: {window: fixed 1h, measures: {n: count(*)}, export: {url: '%s'}}}";
    writeFeeds(String.format(Locale.ROOT, rollup, "jdbc:sqlserver://db.invalid;databaseName=one"));
    String other =
        String.format(Locale.ROOT, rollup, "jdbc:sqlserver://db.invalid;databaseName=two");
    write("feeds/b.yaml", "extends: _base.yaml\ntable: b\n" + other);
    write("feeds/c.yaml", "extends: _base.yaml\ntable: c\nrollups: ~");
    site.ok("validate", "feeds");

    writeFeeds(String.format(Locale.ROOT, rollup, "jdbc:mysql://me:top=hidden@db.invalid/one"));
    assertThat(site.run("validate", "feeds").exits(2).err())
        .contains("both use the table r in jdbc:mysql:")
        .doesNotContain("hidden");
  }

  @Test
  void tellsAnInheritedFaultOnce() {
    writeFeeds("unique: {key: [devise_id]}");
    write("feeds/b.yaml", "extends: _base.yaml\ntable: b\ncolumns: {device_id: ~}\ngrain: week");

    CommandResult result = site.json("validate", "feeds").exits(2);

    assertThat(result.each("faults", "line")).containsExactly("2", "4");
    assertThat(result.err())
        .contains("_base.yaml, line 2: ", "Inherited by a.yaml, b.yaml, c.yaml.", "b.yaml, line 4");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          state: s                                  | own state
          location: t                               | own location
          view: v                                   | own view
          delta: {location: d}                      | own delta.location
          completeness: {markers: m}                | own completeness.markers
          landing: in ^ source: {archive: move}     | own landing
          rollups: {r: {window: fixed 1h, measures: {n: count(*)}, export: {url: "jdbc:h2:x"}}} | own rollups.r.export
          """)
  void findsWhatTheTablesOfAFolderShare(String shared, String advice) {
    writeFeeds(shared.replace(" ^ ", "\n"));

    site.run("validate", "--config", "feeds")
        .exits(2)
        .says("_base.yaml, line 2: a.yaml and b.yaml ", advice, "1 fault.");
    site.ok("validate", "feeds/b.yaml");
  }

  @Test
  void findsATableThatIsConfiguredTwiceInOneFolder() {
    writeFeeds("landing: in\nstaging: shared\nmetrics: {prometheus: m.prom}");
    write("other/a.yaml", "extends: ../feeds/a.yaml");
    site.ok("validate", "feeds", "other");
    write("feeds/c.yaml", "extends: _base.yaml\ntable: a");

    site.with("RESTATE_CONFIG", "feeds")
        .run("validate")
        .exits(2)
        .says("c.yaml, line 2: a.yaml and c.yaml both use the name default.a", "1 fault.");
  }

  @Test
  void takesAFileOfDefaultsForTheTablesThatExtendIt() {
    writeFeeds("");
    write("feeds/d.yaml", "table: d");
    write("feeds/_unused.yaml", "unique: {within: 1h}");

    assertThat(site.ok("validate", "feeds/_base.yaml", "feeds/a.yaml").texts("configs")).hasSize(3);
    site.ok("validate", "feeds/_unused.yaml");
    write("feeds/_unused.yaml", "unique: {within: long}");
    site.run("validate", "feeds/_unused.yaml", "gone.yaml")
        .exits(2)
        .says("_unused.yaml, line 1", "gone.yaml: Cannot read", "2 faults");
  }

  @Test
  void needsNoSecretsOrFoldersAndSaysWhatItCouldNotCheck() {
    write("feeds/a.yaml", "table: a\nlayout: iceberg\nlanding: hdfs://nowhere.invalid/in");
    write(
        "feeds/b.yaml",
        """
        table: b
        layout: iceberg
        columns: {id: {type: string, mask: hmac}, event_time: timestamp}
        iceberg: {catalog: {type: rest, uri-env: URI, token-env: TOKEN}}
        """);
    write("feeds/c.yaml", "table: c\nlayout: iceberg\niceberg: {catalog: {type-env: T, uri: x}}");
    write("feeds/d.yaml", "table: d\nmirror: {of: elsewhere}\ncolumns: {ts: timestamp}");

    assertThat(site.run("validate", "feeds").exits(0).out())
        .contains(
            "a.yaml: There are no columns",
            "b.yaml: A column is masked",
            "c.yaml: A section was not checked",
            "d.yaml: Whether the columns",
            "No faults in 4 configurations.");
    assertThat(site.path("feeds").toFile().list()).hasSize(4);
  }

  @Test
  void printsTheSchemaWithoutAConfiguration() {
    write("restate.yaml", "{");

    assertThat(site.ok("validate", "--schema").json().at("/properties").has("extends")).isTrue();
  }
}
