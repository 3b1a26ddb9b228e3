package restate.table.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.RestCatalogServer;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** The everyday commands on an Iceberg table, none of which may speak of Hive. */
class IcebergCommandsIT {
  private static final String PERIOD = Event.period(0);

  private final TestPipeline pipeline = TestPipeline.onIceberg();

  @Test
  void periodIsLoadedCorrectedAndRolledBack() {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "replace: drop\nroute: direct\ncompleteness: {markers: markers}\n"
            + "metrics: {prometheus: m.prom}\nsource: {max-rejects: 1}");
    List<Event> first = pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.land(PERIOD + "-2.txt", "no row\n");
    Map<Integer, List<Event>> rows = new TreeMap<>(Map.of(0, first));
    IntStream.range(1, 6).forEach(at -> rows.put(at, pipeline.land(at, Event.of(at, 6, 1, 2))));

    assertThat(said("load", "--dry-run"))
        .contains(
            "create it, partitioned by event_time_hour", " in event_time_hour=2017-01-11-22, ");
    said("load");
    assertThat(said("rejects")).contains("no row");
    said("wait", "--event-time", Event.period(0));
    said("completeness", "--html", "page.html");
    assertThat(TestFiles.files(pipeline.path("markers"))).anyMatch(f -> f.endsWith("_SUCCESS"));

    pipeline.land(0, Event.withOtherValues(first));
    assertThat(pipeline.ok("reprocess", "--process-time", PERIOD, "--diff").each("diff", "added"))
        .containsExactly("3", "3");
    said("reprocess", "--process-time", PERIOD);
    assertThat(said("changes", "--since-run", "1")).contains(Event.period(-1), Event.period(-2));
    said("rollback", "--process-time", PERIOD);

    pipeline.land(PERIOD + "-3.txt", "bad\nworse\n");
    pipeline.run("load").exits(3);
    said("skip", PERIOD + "-3.txt", "--reason", "broken");
    said("load");
    said("verify", "--deep");
    said("doctor");
    assertThat(said("status", "--html", "status.html")).contains("PyIceberg", "spark-sql", "Trino");
    pipeline.expect(rows);
    for (String file : List.of("m.prom", "page.html", "status.html")) {
      assertThat(TestFiles.read(pipeline.path(file))).isNotEmpty().doesNotContain("Hive");
    }
  }

  @Test
  void historyGivesEachVersionsSnapshotAlsoAfterACheckpoint() {
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    String loaded = currentSnapshot();
    pipeline.ok(
        "reprocess", "--process-time", Event.period(1) + ".." + Event.period(70), "--empty");
    pipeline.ok("reprocess", "--process-time", PERIOD);

    assertThat(pipeline.path("state/ledger")).isDirectoryContaining("glob:**/checkpoint-*");
    assertThat(pipeline.ok("history", "--process-time", PERIOD).json().findValues("snapshot"))
        .map(JsonNode::textValue)
        .containsExactly(loaded, currentSnapshot());
    assertThat(said("history")).contains("snapshot " + loaded);
  }

  @Test
  void doctorLeavesNoTraceAndNamesEachFault() {
    CommandResult fresh = pipeline.ok("doctor");
    assertThat(fresh.each("checks", "check"))
        .containsExactly("state", "landing", "catalog", "table", "folder", "staging");
    assertThat(fresh.each("checks", "result")).containsOnly("ok");
    assertThat(TestFiles.files(pipeline.path("state"))).isEmpty();

    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    List<Path> files = TestFiles.files(pipeline.tableFolder(""));
    assertThat(pipeline.ok("doctor").each("checks", "result")).containsOnly("ok");
    assertThat(TestFiles.files(pipeline.tableFolder(""))).isEqualTo(files);

    pipeline.configure(TestPipeline.COLUMNS.replace("bigint", "string"));
    pipeline.run("doctor").exits(6).says("table");
    TestFiles.write(pipeline.path("torn.db"), "no database, but text that is long enough");
    pipeline.configure(TestPipeline.COLUMNS + catalog("torn.db"));
    assertThat(pipeline.json("doctor").exits(6).each("checks", "result"))
        .containsExactly("ok", "ok", "fault", "skipped", "skipped", "skipped");
  }

  @Test
  void doctorTriesTheCredentialsAndOtherReportsAskNothing() {
    try (RestCatalogServer server = new RestCatalogServer()) {
      server.requireToken("the-right-token");
      pipeline.configure(TestPipeline.COLUMNS + server.yaml(", token-env: LAKE_TOKEN"));
      pipeline.land(0, Event.of(0, 3, 1));

      pipeline.with("LAKE_TOKEN", "a-wrong-token");
      assertThat(pipeline.run("doctor").exits(6).says("catalog").out())
          .contains("credentials")
          .doesNotContain("a-wrong-token");
      pipeline.with("LAKE_TOKEN", "the-right-token").ok("load");

      server.requests().clear();
      assertThat(said("status")).contains("LAKE_TOKEN").doesNotContain("the-right-token");
      said("history");
      said("check", "landing");
      assertThat(server.requests()).isEmpty();

      assertThat(pipeline.ok("doctor").each("checks", "result")).containsOnly("ok");
      assertThat(server.requests()).isNotEmpty().allMatch(request -> request.startsWith("GET"));
    }
  }

  @Test
  void checkShowsThePartitionsThatALoadMakes() {
    pipeline.configure(TestPipeline.COLUMNS + "partition-by: [event_type]");
    pipeline.land(
        PERIOD + "-1.txt",
        Event.tsv(Event.of(0, 9, 1, 2)) + "d\ta/b \t2017-01-11T23:00:00Z\t1\t1\n");

    JsonNode planned = pipeline.ok("check", "landing").json().at("/files/0/partitions");
    pipeline.ok("load");

    assertThat(planned).map(JsonNode::asText).isEqualTo(pipeline.partitions());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "columns: {event_time: timestamp, n: tinyint} | Iceberg has no tinyint",
        "columns: {event_time: string} | Make it a timestamp",
        "columns: {event_time: timestamp}\nview: by_time | needs Hive",
        "columns: {event_time: timestamp}\nrollups: {r: {window: fixed 1h}} | needs Hive"
      })
  void checkRefusesWhatALoadRefuses(String given) {
    List<String> parts = Splitter.on(" | ").splitToList(given);
    pipeline.configure(parts.get(0)).land(PERIOD + "-1.txt", "2017-01-11T23:00:00Z\n");

    pipeline.run("check", "landing").exits(2).says(parts.get(1));
    pipeline.run("load").exits(2).says(parts.get(1));
    assertThat(pipeline.tableExists()).isFalse();
  }

  @Test
  void commandsThatRunSqlSayThatTheyNeedHive() {
    pipeline.run("query", "SELECT 1").exits(2).says("needs Hive");
    pipeline.run("rollup", "rebuild", "r").exits(2).says("needs Hive");
    pipeline.run("export", "sync").exits(2).says("needs Hive");
  }

  @Test
  void ledgerStaysWithItsLayoutAndItsCatalog() {
    List<Event> events = pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    List<Path> ledger = TestFiles.files(pipeline.path("state/ledger"));
    // Release 0.2.0 refuses any format but the first.
    assertThat(TestFiles.read(ledger.get(1))).startsWith("{\"format\":2").contains("bound");

    pipeline.configure(TestPipeline.COLUMNS + "layout: files");
    pipeline.run("load").exits(2).says("layout: iceberg, which cannot change");
    pipeline.run("adopt", "--take-over").exits(2).says("layout: iceberg, which cannot change");

    // An empty file is an empty database. The run has nothing to load, and must still notice.
    TestFiles.write(pipeline.path("other.db"), "");
    pipeline.configure(TestPipeline.COLUMNS + catalog("other.db"));
    assertThat(pipeline.run("load").exits(2).says("other.db", "iceberg.catalog").err())
        .doesNotContainIgnoringCase("hive");

    pipeline.configure(TestPipeline.COLUMNS).ok("load");
    pipeline.expect(Map.of(0, events));
    assertThat(TestFiles.files(pipeline.path("state/ledger"))).isEqualTo(ledger);
  }

  @Test
  void copyOfTheWholeFolderDoesNotWriteInTheOriginalsTable() {
    pipeline.with("RESTATE_HOME", ".restate");
    List<Event> events = pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    List<Path> files = TestFiles.files(pipeline.tableFolder(""));
    TestPipeline copy = TestPipeline.onIceberg().with("RESTATE_HOME", ".restate");
    TestFiles.delete(copy.path(""));
    TestFiles.copy(pipeline.path(""), copy.path(""));

    copy.run("reprocess", "--process-time", PERIOD).exits(2).says("is a copy of");

    assertThat(TestFiles.files(pipeline.tableFolder(""))).isEqualTo(files);
    pipeline.expect(Map.of(0, events));
  }

  @Test
  @Tag("slow")
  void folderOfTablesMayHaveHiveTablesToo() {
    TestPipeline hive = TestPipeline.create();
    List<Event> events = hive.land(0, Event.of(0, 3, 1));
    TestFiles.write(
        hive.path("lake.yaml"),
        "table: lake\nlanding: landing\nlayout: iceberg\n" + TestPipeline.COLUMNS);

    hive.ok("load", "--config", ".");

    hive.expect(Map.of(0, events));
    assertThat(hive.ok("verify", "--deep", "--config", "lake.yaml").json().get("rows").asInt())
        .isEqualTo(3);
  }

  @Test
  void ledgerOfAHiveTableIsNotTakenForAnIcebergOne() {
    TestPipeline former = TestPipeline.inMemory();
    former.land(0, Event.of(0, 3, 1));
    former.ok("load");

    former.configure(TestPipeline.COLUMNS + "layout: iceberg");
    former.run("load").exits(2).says("layout: partitioned", "adopt --from-table");
  }

  @Test
  void folderOfTablesSharesOneCatalogFile() {
    pipeline.land(0, Event.of(0, 3, 1));
    for (String name : List.of("a", "b")) {
      TestFiles.write(
          pipeline.path("feeds/" + name + ".yaml"),
          "table: " + name + "\nlanding: ../landing\nlayout: iceberg\n" + TestPipeline.COLUMNS);
    }

    said("load", "--config", "feeds");

    assertThat(pipeline.ok("status", "--config", "feeds").each("tables", "healthy"))
        .containsExactly("true", "true");
    try (IcebergSite site = pipeline.iceberg()) {
      assertThat(List.of("a", "b"))
          .map(name -> site.table(name).currentSnapshot().summary().get("total-records"))
          .containsExactly("3", "3");
    }
  }

  /** Runs a command that must succeed, and returns what it prints. */
  @CanIgnoreReturnValue
  private String said(String... args) {
    CommandResult result = pipeline.run(args).exits(0);
    assertThat(result.out() + result.err()).doesNotContain("Hive", "hive.", "restate query");
    return result.out();
  }

  private String currentSnapshot() {
    try (IcebergSite site = pipeline.iceberg()) {
      return Long.toString(site.table(pipeline.table()).currentSnapshot().snapshotId());
    }
  }

  private static String catalog(String file) {
    return "iceberg: {catalog: {type: jdbc, uri: 'jdbc:sqlite:" + file + "', warehouse: lake}}";
  }
}
