package restate.extension.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.extension.rollup.RollupSpec;
import restate.ledger.PeriodHistory;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.storage.Checksum;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Database;
import restate.testing.Event;
import restate.testing.Postgres;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** Exports to a real PostgreSQL. */
class ExportIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};
  private static final RollupSpec HOURLY =
      new RollupSpec("r", 60, 60, "device_id", -1, "each", true, "accumulating");
  private static Postgres postgres;

  private final TestPipeline pipeline =
      TestPipeline.create().with("DB_PASSWORD", Database.PASSWORD);
  private final String table = pipeline.table();
  private final ServedRollup served = new ServedRollup(postgres, table);

  @BeforeAll
  static void start() {
    assumeTrue(Postgres.programs().isPresent(), "PostgreSQL is installed");
    postgres = new Postgres(false);
  }

  @AfterAll
  static void stop() {
    if (postgres != null) {
      postgres.close();
    }
  }

  @Test
  @Tag("slow")
  void newMaskReachesTheFrozenWindowsOfTheServingTable() {
    served.configure(pipeline.with(MaskKey.VARIABLE, "a key"), HOURLY);
    String clear =
        TestFiles.read(pipeline.path("restate.yaml")).replaceFirst("table: \\w+\n", "")
            + "\nretention: {table: 3h}";
    pipeline.configure(clear).land(0, Event.of(0, 3, 1, 30));
    pipeline.ok("load");
    pipeline.ok("expire");
    pipeline.configure(clear.replace("device_id: string", "device_id: {type: string, mask: hmac}"));
    pipeline.ok(REPROCESS);
    assertThat(pipeline.run("verify").exits(6).out()).contains("clear values of device_id");

    pipeline.ok("reprocess", "--stale");

    assertThat(postgres.sql("SELECT device_id FROM " + table))
        .isNotEmpty()
        .allMatch(key -> key.matches(MaskKey.MASK));
    pipeline.ok("verify");
  }

  @Test
  @Tag("slow")
  void onlyChangedWindowsAreSentAndAnOutageIsCaughtUp() {
    served.configure(pipeline, HOURLY);
    List<Event> first = pipeline.land(0, Event.of(0, 12, 1, 2, 30));
    assertThat(pipeline.ok("load").each("exports", "deleted")).containsExactly("0");
    served.expect(HOURLY, Map.of(0, first));

    List<String> before = postgres.sql("SELECT xmin, * FROM " + table);
    List<Event> late = pipeline.land(1, Event.withOtherValues(first.subList(0, 1)));
    postgres.stop();
    try {
      CommandResult down = pipeline.json("load", "-v").exits(4).says("Hive keeps what was loaded");
      assertThat(down.errorCode()).isEqualTo("export-failed");
      assertThat(pipeline.ok("status").each("exports", "behind")).containsExactly("true");
    } finally {
      postgres.start();
    }
    CommandResult caughtUp = pipeline.ok("load");
    assertThat(caughtUp.each("exports", "inserted")).containsExactly("1");
    served.expect(HOURLY, Map.of(0, first, 1, late));
    assertThat(postgres.sql("SELECT xmin, * FROM " + table))
        .filteredOn(row -> !before.contains(row))
        .hasSize(1);
    assertThat(postgres.sql("SELECT run FROM restate_exports WHERE table_name = '" + table + "'"))
        .isEqualTo(pipeline.ok("status").each("rollups", "run"));
    assertThat(pipeline.ok("load").each("exports", "name")).isEmpty();

    List<Event> fixed = pipeline.land(0, Event.of(0, 3, 2));
    Crash.inExport(pipeline, 3, REPROCESS);
    assertThat(pipeline.ok("load").each("exports", "inserted")).containsExactly("0");
    served.expect(HOURLY, Map.of(0, fixed, 1, late));

    postgres.sql(
        "ALTER TABLE "
            + table
            + " DROP CONSTRAINT "
            + table
            + "_window_start_window_end_device_id_key");
    postgres.sql(
        "INSERT INTO "
            + table
            + " SELECT window_start, window_end, device_id, 99, ms FROM "
            + table
            + " LIMIT 1");
    assertThat(pipeline.json("verify").exits(6).each("differences", "check"))
        .containsExactly("export");
    assertThat(pipeline.ok("export", "sync", "--dry-run").each("exports", "deleted"))
        .containsExactly("2");
    assertThat(pipeline.ok("export", "sync").each("exports", "deleted")).containsExactly("2");
    served.expect(HOURLY, Map.of(0, fixed, 1, late));
    pipeline.ok("verify");
  }

  @Test
  void everyTypeAndAwkwardTextSurviveAndAMismatchNamesItsColumn() {
    postgres.sql("CREATE SCHEMA \"My " + table + "\"");
    String name = "\"My " + table + "\".\"a\"\"b; --\"";
    AwkwardRollup.configure(pipeline, postgres.export("'My " + table + ".a\"b; --'", ""));
    AwkwardRollup.land(
        pipeline, "12345678901234567890.0123456789", null, "", "\\N ", AwkwardRollup.TEXT);
    pipeline.ok("load");
    String values =
        "|null|1|12345678901234567890.0123456789|0.1234567|1.7976931348623157e+308|\\x00ff5c|1582-10-20|t|2017-03-12 02:30:00.123456";
    assertThat(postgres.sql("SELECT * FROM " + name))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of("null", "", "\\N ", AwkwardRollup.TEXT)
                .map(key -> "2017-03-12 02:00:00|2017-03-12 03:00:00|" + key + values)
                .toList());

    postgres.sql(
        "ALTER TABLE "
            + name
            + " ALTER price TYPE numeric(30,2), ALTER window_start TYPE timestamptz USING window_start AT TIME ZONE 'UTC', ADD seen timestamptz DEFAULT now()");
    AwkwardRollup.land(pipeline, "-0.5", null, AwkwardRollup.TEXT);
    pipeline
        .run("reprocess", "--process-time", "2017031203")
        .exits(2)
        .says("column price is numeric(30,2)", "numeric(30,10)");
    postgres.sql("ALTER TABLE " + name + " ALTER price TYPE numeric");
    pipeline.ok("load");
    assertThat(
            postgres.sql(
                "SELECT extract(epoch FROM window_start)::bigint, \"order\", price FROM " + name))
        .containsExactlyInAnyOrder(
            "1489284000|null|-0.5", "1489284000|" + AwkwardRollup.TEXT + "|-0.5");
    assertThat(pipeline.ok("export", "sync").each("exports", "inserted")).containsExactly("0");
  }

  @Test
  @Tag("slow")
  void exportThatMovesToAnotherRollupOrSchemaIsNotTakenForUpToDate() {
    String export = ", export: " + postgres.export(table, "");
    String rollups =
        TestPipeline.COLUMNS
            + "route: direct\nrollups: {a: {window: fixed 1d, measures: {n: count(*)}$A}, b: {window: fixed 1d, measures: {n: count(*) + 100}$B}}";
    pipeline.configure(rollups.replace("$A", export).replace("$B", ""));
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");

    pipeline.configure(rollups.replace("$A", "").replace("$B", export));
    pipeline.run("load").exits(2).says("the rows of rollup a", "restate export sync");
    assertThat(pipeline.ok("export", "sync").each("exports", "deleted")).containsExactly("1");
    assertThat(postgres.sql("SELECT n FROM " + table)).containsExactly("103");
    pipeline.configure(rollups.replace("$A", export).replace("$B", ""));
    assertThat(pipeline.ok("status").each("exports", "behind")).containsExactly("true");

    postgres.sql("CREATE SCHEMA " + table);
    String elsewhere = export.replace(postgres.url(), postgres.url() + "?currentSchema=" + table);
    pipeline.configure(rollups.replace("$A", "").replace("$B", elsewhere)).ok("load");
    assertThat(postgres.sql("SELECT n FROM " + table + "." + table)).containsExactly("103");
  }

  @Test
  @Tag("slow")
  void rowsThatAreNotItsOwnAndTimesThatDoNotFitAreRefused() {
    RollupSpec sessions = new RollupSpec("r", 30, 0, "", -1, "each", true, "accumulating");
    postgres.sql(
        "CREATE TABLE "
            + table
            + " AS SELECT now()::timestamp window_start, now()::timestamp window_end, 1::bigint n, 1::bigint ms");
    served.configure(pipeline, sessions);
    pipeline.land(
        0, List.of(new Event("d", "k", Instant.parse("2017-01-11T23:00:00.123456789Z"), 1, 1)));
    pipeline.run("load").exits(2).says("rows that restate did not write");
    pipeline.run("export", "sync").exits(2).says("window_end keeps 6 digits", "truncate-times");
    pipeline.configure(
        TestFiles.read(pipeline.path("restate.yaml"))
            .replace("DB_PASSWORD", "DB_PASSWORD, truncate-times: true")
            .replaceFirst("table: \\w+\n", ""));
    pipeline.ok("export", "sync");
    assertThat(postgres.sql("SELECT window_start FROM " + table))
        .containsExactly("2017-01-11 23:00:00.123456");

    TestPipeline other = TestPipeline.create().with("DB_PASSWORD", Database.PASSWORD);
    served.configure(other, sessions);
    List<Event> events = other.land(0, Event.of(0, 4, 1));
    other.run("load").exits(2).says("Another table's ledger");
    other.ok("export", "sync", "--take-over");
    served.expect(sessions, Map.of(0, events));
  }

  @Test
  @Tag("slow")
  void valueThatDoesNotFitLeavesNothingOfAFirstExport() {
    served.configure(pipeline, HOURLY);
    List<Event> good = Event.of(0, 12, 1, 2, 30);
    Event bad = new Event("a\0b", "PLAY", Event.start(0), 1, 0);
    pipeline.land(0, Stream.concat(Stream.of(bad), good.stream()).toList());

    pipeline.run("load").exits(2).says("device_id", "U+0000");
    assertThat(postgres.sql("SELECT to_regclass('" + table + "')")).containsExactly("null");

    pipeline.land(0, good);
    pipeline.ok(REPROCESS);
    served.expect(HOURLY, Map.of(0, good));
  }

  @Test
  @Tag("slow")
  void passwordIsInNoOutputAndNoFile() {
    pipeline.land(0, Event.of(0, 2, 1));
    for (String url :
        List.of(
            postgres.url() + "?ssl=false&password=pw!x",
            postgres.url() + "/too/many?password=pw!x",
            "jdbc:nothing://etl:pw!x@db/metrics")) {
      pipeline.configure(
          TestPipeline.COLUMNS
              + "rollups: {r: {window: fixed 1h, measures: {n: count(*)}, export: {url: '"
              + url
              + "', user: etl}}}");
      for (String command : List.of("load", "verify", "doctor")) {
        CommandResult result = pipeline.start(command, "-v", "--json").end();
        assertThat(result.status()).isIn(2, 4, 6);
        assertThat(result.out() + result.err()).doesNotContain("pw!x");
      }
    }
    assertThat(TestFiles.files(pipeline.path("state")))
        .noneMatch(file -> TestFiles.read(file).contains("pw!x"));
  }

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("seeds", 1));
  }

  /** After each step, a reader sees the rollup as it was before the step, or as it is after it. */
  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("slow")
  void tableFollowsTheModelThroughRandomChangesAndCrashes(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    RollupSpec spec =
        new RollupSpec(
            "r",
            60,
            List.of(60, 0, 20).get(seed % 3),
            "device_id",
            List.of(-1, 40).get(seed / 3 % 2),
            "none",
            false,
            "accumulating");
    served.configure(pipeline, spec);
    Map<Integer, List<Event>> model =
        new TreeMap<>(Map.of(0, pipeline.land(0, ServedRollup.randomEvents(random, 0))));
    Deque<List<Event>> replaced = new ArrayDeque<>();
    pipeline.ok("load");
    for (int move = 0; move < Integer.getInteger("moves", 4); move++) {
      List<String> before = served.rows();
      String[] command = move(move < 3 ? move : random.nextInt(4), random, model, replaced);

      if (random.nextInt(4) == 0) {
        Crash.inRollups(pipeline, random.nextInt(4), command);
      } else {
        Crash.inExport(pipeline, random.nextInt(4), command);
      }
      assertThat(served.rows())
          .as("after a crash in %s", List.of(command))
          .isIn(before, ServedRollup.wanted(spec, model));
      pipeline.ok("load");
      served.expect(spec, model);
    }
    pipeline.ok("verify");
  }

  private String[] move(
      int kind, Random random, Map<Integer, List<Event>> model, Deque<List<Event>> replaced) {
    if (kind == 0) {
      int next = model.size();
      model.put(next, pipeline.land(next, ServedRollup.randomEvents(random, next)));
      return new String[] {"load"};
    } else if (kind == 3) {
      return new String[] {"rollup", "rebuild", "r"};
    } else if (kind == 1 || replaced.isEmpty()) {
      replaced.push(model.put(0, pipeline.land(0, ServedRollup.randomEvents(random, 0))));
      return REPROCESS;
    }
    model.put(0, replaced.pop());
    return new String[] {
      "rollback", "--process-time", "2017011200", "--to-version", "" + versionOf(model.get(0))
    };
  }

  private int versionOf(List<Event> events) {
    String sum = Checksum.of(Event.tsv(events));
    return TestLedgers.open(TestLocations.of(pipeline.path("state")))
        .period(new PeriodId("2017011200"))
        .versions()
        .stream()
        .map(PeriodHistory.Committed::version)
        .filter(version -> version.files().get(0).sha256().equals(sum))
        .findFirst()
        .orElseThrow()
        .number();
  }
}
