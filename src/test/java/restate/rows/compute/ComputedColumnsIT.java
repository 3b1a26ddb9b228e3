package restate.rows.compute;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.DecodedFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Computed and unstored columns, through the life of a table. */
class ComputedColumnsIT {
  private static final String FIRST = "2017011200";
  private static final String SECOND = "2017011201";
  private static final String ORDERS =
      """
      columns:
        id: string
        event_time: timestamp
        v: {type: int, stored: false}
        amount: {type: "decimal(12,2)", stored: false}
        cents: {type: bigint, sql: "%s"}
      """;
  private static final String BY_VERSION =
      String.format(Locale.ROOT, ORDERS, "CASE WHEN v >= 2 THEN amount * 100 ELSE amount END");
  private static final String PEOPLE =
      """
      columns:
        id: string
        event_time: timestamp
        email: {type: string, stored: false}
        person: {type: string, sql: "upper(reverse(email))"}
        domain: {type: string, sql: "substring_index(email, '@', -1)"}
        n: int
      source:
        max-rejects: 5
        drop: [{sql: "n < 0"}]
      """;
  private static final String ANN = "ann-hush@x.org";
  private static final String ANN_COMPUTED = "GRO.X@HSUH-NNA";

  private TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void correctedExpressionIsShownReplayedAndRolledBack() {
    pipeline.configure(
        "columns: {id: string, event_time: timestamp, cents: {type: bigint, from: amount}}");
    land(FIRST + "-1", "'id': 'a', 'amount': 15300");
    pipeline.ok("load");
    pipeline.configure(String.format(Locale.ROOT, ORDERS, "amount"));
    land(SECOND + "-1", "'id': 'b', 'v': 2, 'amount': '153.00'");
    pipeline.ok("load");
    assertThat(values("cents")).containsExactly("15300", "153");

    pipeline.configure(BY_VERSION);
    land(SECOND + "-2", "'id': 'c', 'v': 2, 'amount': '2.50'");
    Crash.at(pipeline, Progress.Step.COMMIT, 1, "load");
    pipeline.configure(String.format(Locale.ROOT, ORDERS, "0")).ok("load");
    pipeline.configure(BY_VERSION).ok("verify", "--deep");
    assertThat(values("cents")).containsExactly("15300", "153", "250");

    assertThat(pipeline.run("reprocess", "--stale", "--diff").exits(0).out().lines())
        .filteredOn(line -> line.matches("[-+] .*"))
        .containsExactly(
            "- {\"id\":\"b\",\"event_time\":\"2017-01-11T23:00:00Z\",\"cents\":153}",
            "+ {\"id\":\"b\",\"event_time\":\"2017-01-11T23:00:00Z\",\"cents\":15300}");
    pipeline.ok("reprocess", "--stale");
    assertThat(pipeline.ok("reprocess", "--stale").each("periods", "outcome")).isEmpty();
    assertThat(values("cents")).containsExactly("15300", "15300", "250");
    pipeline.ok("rollback", "--process-time", SECOND);
    assertThat(values("cents")).containsExactly("15300", "153", "250");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void redeliveryIsFoundThoughTheExpressionHasChanged() {
    pipeline.configure(String.format(Locale.ROOT, ORDERS, "amount"));
    land(FIRST + "-1", "'id': 'a', 'v': 2, 'amount': 1", "'id': 'b', 'v': 2, 'amount': 2");
    pipeline.ok("load");
    land(FIRST + "-2", "'id': 'b', 'v': 2, 'amount': 2", "'id': 'a', 'v': 2, 'amount': 1");
    pipeline.configure(BY_VERSION).run("load").exits(3).says("--missing drop");
  }

  @Test
  void columnTurningNullIsRefusedWhetherComputedOrUnstored() {
    pipeline.configure(BY_VERSION + "unique: {key: [id]}");
    landMany(FIRST, "'v': 2, 'amount': 1");
    pipeline.ok("load");
    landMany(SECOND, "'v': 2");
    pipeline.run("load").exits(3).says("no cents in 20 of its 20 rows");
    landMany(SECOND, "'amount': 1");
    pipeline.run("load").exits(3).says("no v in 40 of its 40 rows");
    pipeline.ok("load", "--force", "--reason", "test");
  }

  @Test
  void newFieldsAreAddedBesideUnstoredColumns() {
    pipeline.configure(
        BY_VERSION
            + """
       user: {type: "struct<name:string>", stored: false}
       name: {type: string, sql: "`user`.name"}
     source: {extra-columns: add}
     """);
    land(
        FIRST + "-1",
        "'id': 'a', 'v': 2, 'amount': 1, 'coupon': 'X', 'user': {'name': 'n', 'age': 3}");
    pipeline.ok("load");
    land(
        SECOND + "-1",
        "'id': 'b', 'v': 1, 'amount': 1, 'coupon': 'Y', 'user': {'name': 'm', 'city': 'c'}");
    pipeline.ok("load");
    assertThat(values("cents")).containsExactly("100", "1");
    assertThat(values("coupon")).containsExactly("X", "Y");
    assertThat(values("name")).containsExactly("n", "m");
    assertThat(pipeline.ok("reprocess", "--stale").each("periods", "outcome")).isEmpty();
    pipeline.ok("verify", "--deep");
  }

  @Test
  void rowsWithoutNamesMayLackAColumnThatWasAppended() {
    String columns =
        "columns:\n  id: string\n  event_time: timestamp\n  n: {type: int, stored: false}\n%s  twice: {type: int, sql: n * 2}\n";
    pipeline
        .configure(String.format(Locale.ROOT, columns, ""))
        .land(FIRST + "-1.txt", "a\t2017-01-11T23:00:00Z\t1\n");
    pipeline.ok("load");
    pipeline.land(SECOND + "-1.txt", "b\t2017-01-11T23:00:00Z\n");
    pipeline.run("load").exits(3);
    pipeline.land(SECOND + "-1.txt", "b\t2017-01-11T23:00:00Z\t2\n");
    pipeline.land(SECOND + "-2.txt", "c\t2017-01-11T23:00:00Z\t3\tx\n");
    pipeline
        .configure(String.format(Locale.ROOT, columns, "  note: {type: string, stored: false}\n"))
        .ok("load");
    assertThat(values("twice")).containsExactly("2", "4", "6");
  }

  @Test
  void erasureByAValueComputedFromTheLineSurvivesEarlierErasures() {
    pipeline.configure(
        "columns: {n: int, event_time: timestamp, line: {type: int, from: $line, stored: false}, id: {type: string, sql: \"concat('r', line)\"}}");
    pipeline.land(
        FIRST + "-1.json",
        Stream.of(1, 2, 3, 4)
            .map(n -> "{\"event_time\": \"2017-01-11T23:00:00Z\", \"n\": " + n + "}")
            .collect(Collectors.joining(",", "[", "]")));
    pipeline.ok("load");
    pipeline.ok("erase", "--column", "id", "--value", "r1", "--reason", "test");
    pipeline.ok("erase", "--column", "id", "--value", "r3", "--reason", "test");
    assertThat(values("n")).containsExactly("2", "4");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void eventTimeAndKeysAreComputedOnIceberg() {
    pipeline =
        TestPipeline.onIceberg()
            .configure(
                """
        columns:
          raw: {type: string, from: id, stored: false}
          sent: {type: timestamp, from: event_time, stored: false}
          id: {type: string, sql: "lower(raw)"}
          event_time: {type: timestamp, sql: "to_utc_timestamp(sent, 'Asia/Tokyo')"}
          shard: {type: int, sql: "length(id)"}
        partition-by: [shard]
        unique: {key: [id]}
        """);
    land(FIRST + "-1", "'id': 'A'", "'id': 'a'", "'id': 'Bb'");
    assertThat(pipeline.run("check", "--rows", "landing/" + FIRST + "-1.json").exits(0).out())
        .contains("\"bb\"", "2017-01-11T14:00:00");
    assertThat(pipeline.ok("load").each("periods", "duplicates")).containsExactly("1");
    assertThat(values("shard")).containsExactly("1", "2");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void mirrorComputesAsItsPrimaryDidAndDropsByItsOwnRule() {
    pipeline.configure(BY_VERSION);
    land(FIRST + "-1", "'id': 'hush', 'v': 2, 'amount': 1", "'id': 'kept', 'v': 2, 'amount': 2");
    pipeline.ok("load");
    String follows = "mirror: {of: " + pipeline.path("state") + "}\n";
    TestPipeline whole = pipeline.neighbour().configure(follows);
    TestPipeline subset =
        pipeline
            .neighbour()
            .configure(follows + BY_VERSION + "source: {drop: [{sql: \"cents < 200\"}]}");
    for (TestPipeline mirror : List.of(whole, subset)) {
      mirror.ok("load");
      mirror.ok("verify", "--deep");
    }
    assertThat(whole.query("SELECT * FROM $T ORDER BY id"))
        .isEqualTo(pipeline.query("SELECT * FROM $T ORDER BY id"));
    assertThat(subset.query("SELECT id FROM $T").findValuesAsText("id")).containsExactly("kept");
    assertThat(DecodedFiles.with("hush", subset.path("state"))).isEmpty();
  }

  @Test
  void erasureByAnUnstoredColumnReachesIcebergsHistory() {
    pipeline = TestPipeline.onIceberg();
    loadPeople("");
    assertThat(DecodedFiles.with(ANN_COMPUTED, pipeline.tableFolder(""))).isNotEmpty();
    erase("email", ANN);
    assertThat(DecodedFiles.with(ANN_COMPUTED, pipeline.tableFolder(""))).isEmpty();
  }

  @Test
  void erasureByAComputedColumnFindsRejectsAndDroppedRecords() {
    loadPeople("");
    erase("person", ANN_COMPUTED);
  }

  @Test
  void erasureByAnUnstoredColumnNamesThePeriodsThatItCannotSearch() {
    loadPeople("");
    TestFiles.delete(pipeline.path("state/archive"));
    TestFiles.delete(pipeline.path("landing/" + FIRST + "-1.json"));
    pipeline
        .run("erase", "--column", "email", "--value", ANN, "--reason", "test")
        .exits(6)
        .says(FIRST, "does not store email");
  }

  @Test
  void maskAddedLaterReachesWhatWasComputed() {
    for (String column : List.of("stored: false", "reverse(email))\"")) {
      pipeline = TestPipeline.onIceberg().with("RESTATE_MASK_KEY", "key");
      loadPeople("");
      pipeline.configure(PEOPLE.replace(column, column + ", mask: hmac"));
      pipeline.run("verify").exits(6);
      pipeline.ok("reprocess", "--stale");
      pipeline.ok("verify", "--deep");
      land(FIRST + "-2", "'id': 'late', 'email': '" + ANN + "'");
      pipeline.ok("load");
      pipeline.ok("rollback", "--process-time", FIRST);
      assertThat(DecodedFiles.with(ANN_COMPUTED, pipeline.tableFolder(""))).isEmpty();
      assertThat(pipeline.run("rejects", "--process-time", FIRST).out())
          .contains("rejected")
          .doesNotContain("hush");
    }
  }

  @Test
  @Tag("slow")
  void erasureReachesRollupsAndTheDeltaCopyOnHive() {
    pipeline = TestPipeline.create();
    loadPeople(
        """
        partition-by: [{name: dt, time: yyyy-MM-dd}, domain]
        rollups:
          people: {window: fixed 1h, by: [person, domain], measures: {events: count(*)}}
        delta: {location: copy}
        """);
    String panes = "SELECT DISTINCT person, domain FROM $T_people_panes";
    assertThat(pipeline.query(panes).toString()).contains(ANN_COMPUTED);
    assertThat(DecodedFiles.with(ANN_COMPUTED, pipeline.path("copy"))).isNotEmpty();
    erase("email", ANN);
    assertThat(pipeline.query(panes).toString()).doesNotContain(ANN_COMPUTED).contains("GRO.X@OB");
    assertThat(DecodedFiles.with(ANN_COMPUTED, pipeline.path("copy"))).isEmpty();
  }

  private void loadPeople(String more) {
    String ann = "'email': '" + ANN + "', ";
    pipeline.configure(PEOPLE + more);
    land(
        FIRST + "-1",
        ann + "'id': 'row'",
        ann + "'id': 'rejected', 'n': 'x'",
        ann + "'id': 'dropped', 'n': -1",
        "'id': 'kept', 'email': 'bo@x.org'");
    pipeline.ok("load");
  }

  private void erase(String column, String value) {
    pipeline.ok("erase", "--column", column, "--value", value, "--reason", "test");
    land(SECOND + "-1", "'id': 'again', 'email': '" + ANN + "'");
    pipeline.ok("load");
    pipeline.ok("verify", "--deep");
    assertThat(values("id")).containsExactly("kept");
    assertThat(DecodedFiles.with("hush", pipeline.path("state"))).isEmpty();
    assertThat(DecodedFiles.with(ANN_COMPUTED, pipeline.path("state"))).isEmpty();
  }

  private void land(String name, String... records) {
    pipeline.land(
        name + ".json",
        Stream.of(records)
            .map(
                fields ->
                    ("{'event_time': '2017-01-11T23:00:00Z', " + fields + "}\n").replace('\'', '"'))
            .collect(Collectors.joining()));
  }

  /** Lands twenty records, each of them twice. */
  private void landMany(String period, String fields) {
    land(
        period + "-1",
        IntStream.range(0, 40)
            .mapToObj(n -> "'id': '" + period + n / 2 + "', " + fields)
            .toArray(String[]::new));
  }

  private List<String> values(String column) {
    return pipeline.query("SELECT " + column + " FROM $T ORDER BY id").findValuesAsText(column);
  }
}
