package restate.command.erase;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import com.google.common.collect.ObjectArrays;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.model.MaskKey;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Database;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.Postgres;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Erases a person, and then searches every file that restate or Hive keeps. */
class EraseIT {
  private static final String PERSON = "forget-me";
  private static final String FIRST = "2017011200";
  private static final String[] ERASE = {
    "erase", "--column", "device_id", "--value", PERSON, "--reason", "asked by " + PERSON
  };

  private TestPipeline pipeline = TestPipeline.inMemory();

  static Stream<RouteAndLayout> ways() {
    return RouteAndLayout.tested();
  }

  @ParameterizedTest
  @MethodSource("ways")
  void valueIsInNoFileAndNothingBringsItBack(RouteAndLayout way) {
    pipeline = TestPipeline.create();
    pipeline.configure(
        way.configuration().replace("archive: move", "archive: move, max-rejects: 2"));
    List<Event> first = Event.of(0, 6, 1, 2);
    List<Event> other = pipeline.land(1, Event.of(1, 3, 1));
    pipeline.land(0, Event.both(own(0, 1, 7), first));
    pipeline.ok("load");
    List<Event> second = Event.of(0, 4, 1, 3);
    pipeline.land(
        FIRST + "-1.txt",
        Event.tsv(second) + PERSON + ",broken\nother,broken\n" + Event.tsv(own(0, 1, 9)));
    pipeline.ok("reprocess", "--process-time", FIRST);
    pipeline.land("2017011202-1.txt", (PERSON + "\tPLAY\n").repeat(3) + "other\tPLAY\n");
    pipeline.run("load").exits(3).says(PERSON);
    pipeline.ok("skip", "2017011202-1.txt", "--reason", "it has " + PERSON);

    JsonNode plan =
        pipeline
            .ok("erase", "--column", "device_id", "--value", PERSON, "--dry-run")
            .json()
            .get("erasure");
    assertThat(DecodedFiles.with(PERSON, pipeline.path("state/archive"))).hasSize(3);
    CommandResult done = pipeline.ok(ERASE);

    assertThat(done.out() + done.err()).doesNotContain(PERSON);
    assertThat(done.each("periods", "erased")).containsExactly("3");
    for (JsonNode receipt : List.of(plan, done.json().get("erasure"))) {
      assertThat(
              Stream.of("rows", "records", "files", "periods", "landing_files")
                  .map(field -> receipt.get(field).toString()))
          .containsExactly("2", "8", "3", "[\"" + FIRST + "\"]", "[\"2017011202-1.txt\"]");
    }
    assertThat(done.json().at("/erasure/remains")).isEmpty();
    assertThat(
            DecodedFiles.with(
                PERSON,
                pipeline.path("state"),
                pipeline.tableFolder(""),
                pipeline.tableFolder("_rejects")))
        .isEmpty();
    assertThat(pipeline.ok("rejects").json().findValuesAsText("line")).containsExactly("6");

    List<Event> late = Event.of(1, 2, 4);
    pipeline.land("2017011201-2.txt", Event.tsv(Event.both(own(1, 1), late)));
    assertThat(pipeline.ok("load", "--dry-run").each("periods", "erased")).containsExactly("1");
    assertThat(pipeline.ok("load").each("periods", "erased")).containsExactly("1");
    pipeline.ok("rollback", "--process-time", FIRST);
    pipeline.expect(Map.of(0, first, 1, Event.both(other, late)));
    pipeline.ok("verify", "--deep");
    assertThat(DecodedFiles.with(PERSON, pipeline.path("state"))).isEmpty();
  }

  @Test
  void periodsThatTheArchiveLacksLoseOnlyThoseRowsAndLandingStaysUnchanged() {
    erasePeriodsThatTheArchiveLacks(() -> DecodedFiles.with(PERSON, pipeline.path("state")));
  }

  @Test
  @Tag("slow")
  void periodsThatTheArchiveLacksKeepTheValueInNoFileOfHive() {
    pipeline = TestPipeline.create();
    erasePeriodsThatTheArchiveLacks(
        () -> DecodedFiles.with(PERSON, pipeline.path("state"), pipeline.tableFolder("")));
  }

  private void erasePeriodsThatTheArchiveLacks(Supplier<List<Path>> filesWithPerson) {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "route: direct\nretention: {archive: 1h}\nunique: {key: [device_id, event_time], within: 9h}");
    Map<Integer, List<Event>> table =
        Maps.toMap(List.of(0, 1, 5), index -> Event.of(index, 4, 1, 2));
    table.forEach((index, events) -> pipeline.land(index, Event.both(own(index, 1, 3), events)));
    pipeline.ok("load");
    pipeline.ok("expire");
    TestFiles.delete(pipeline.path("landing/" + FIRST + "-1.txt"));
    TestFiles.write(pipeline.path("people.csv"), "\uFEFF\"" + PERSON + "\"\r\n\r\nnobody\r\n");

    Crash.at(
        pipeline,
        Progress.Step.COMMIT,
        1,
        "erase",
        "--column",
        "device_id",
        "--values-file",
        "people.csv",
        "--reason",
        "test");
    assertThat(pipeline.ok("status").texts("unfinished_upkeep")).containsExactly("erasure");
    pipeline.ok("load");

    pipeline.expect(table);
    assertThat(filesWithPerson.get()).isEmpty();
    assertThat(pipeline.ok("status").each("files", "state")).isEmpty();
    pipeline.ok("reprocess", "--process-time", "2017011205");
    pipeline.ok("verify", "--deep");
    assertThat(
            pipeline.ok("erase", "--again", "--reason", "test").json().at("/erasure/landing_files"))
        .hasSize(2);
  }

  @Test
  @Tag("slow")
  void rollupsExportsDeltaAndMirrorsFollowThroughCrashes() {
    pipeline = TestPipeline.create();
    try (Postgres postgres = new Postgres(false)) {
      String rollup =
          "route: direct\nrollups: {r: {window: fixed 1h, by: [device_id], measures: {n: count(*)}";
      pipeline
          .with("DB_PASSWORD", Database.PASSWORD)
          .configure(
              TestPipeline.COLUMNS
                  + rollup
                  + ", export: "
                  + postgres.export("r", "")
                  + "}}\ndelta: {location: lake}\nretention: {table: 5h}");
      TestPipeline mirror =
          TestPipeline.create()
              .configure("mirror: {of: " + pipeline.path("state") + "}\n" + rollup + "}}");
      List<Event> first = Event.of(0, 3, 1);
      pipeline.land(0, Event.both(own(0, 1, 2, 30), first));
      pipeline.ok("load");
      pipeline.ok("expire");
      mirror.ok("load");
      List<Event> second = pipeline.land(1, Event.of(1, 3, 1));
      pipeline.ok("load");
      assertThat(DecodedFiles.with(PERSON, pipeline.path("lake"))).isNotEmpty();

      assertThat(Crash.inRollups(pipeline, 6, ERASE)).isEmpty();
      mirror.run("verify").exits(6);
      pipeline.ok("load");
      Crash.at(mirror, Progress.Step.SEARCH, 1, "load");
      mirror.ok("load");
      mirror.run(ERASE).exits(2);
      mirror.ok("erase", "--again", "--reason", "a check");

      for (TestPipeline site : List.of(pipeline, mirror)) {
        site.expect(Map.of(0, first, 1, second));
        assertThat(
                DecodedFiles.with(
                    PERSON,
                    site.path("state"),
                    site.path("lake"),
                    site.tableFolder(""),
                    site.tableFolder("_r"),
                    site.tableFolder("_r_panes"),
                    site.tableFolder("_r_state")))
            .isEmpty();
        site.ok("verify", "--deep");
      }
      assertThat(
              postgres.sql(
                  "SELECT sum(n), count(*) FILTER (WHERE device_id = '" + PERSON + "') FROM r"))
          .containsExactly("6|0");
      mirror.run(ERASE).exits(2).says("Run erase on the primary");

      TestPipeline fresh =
          TestPipeline.create()
              .configure("mirror: {of: " + pipeline.path("state") + "}\nroute: direct");
      fresh.ok("load");
      fresh.ok("verify", "--deep");
      fresh.ok("mirror", "promote");
      pipeline.land(2, own(2, 1));
      fresh
          .configure(TestPipeline.COLUMNS + "route: direct\nlanding: " + pipeline.path("landing"))
          .ok("load");
      fresh.expect(Map.of(0, first, 1, second));
    }
  }

  @Test
  @Tag("slow")
  void maskedColumnAndOneThatOldVersionsIgnoredAreErasedByTheClearValue() {
    pipeline = TestPipeline.create();
    pipeline
        .with("RESTATE_MASK_KEY", "key")
        .configure(
            "route: direct\ncolumns: {event_time: timestamp, n: int}\nsource: {extra-columns: ignore}");
    String records =
        "{\"event_time\":1484168503,\"n\":1,\"email\":\""
            + PERSON
            + "\"}\n{\"event_time\":1484168503,\"n\":2,\"email\":\"b\"}\n";
    pipeline.land(FIRST + "-1.json", records);
    pipeline.ok("load");
    pipeline.configure(
        "route: direct\ncolumns: {event_time: timestamp, n: int, email: {type: string, mask: hmac}}");
    pipeline.land("2017011201-1.json", records.replace("\"n\":2", "\"n\":3"));
    pipeline.ok("load");
    pipeline
        .run("erase", "--column", "n", "--value", PERSON, "--reason", "test")
        .exits(2)
        .says("number 1 is not a whole number");

    pipeline.ok("erase", "--column", "email", "--value", PERSON, "--reason", "test");

    assertThat(pipeline.query("SELECT n FROM $T").findValuesAsText("n"))
        .containsExactlyInAnyOrder("2", "3");
    for (String text : List.of(PERSON, new MaskKey("key").mask(PERSON.getBytes(UTF_8)))) {
      assertThat(DecodedFiles.with(text, pipeline.path("state"), pipeline.tableFolder("")))
          .isEmpty();
    }
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void otherPeopleKeepTheirRowsAndTheReceiptNamesWhatIsLeft() {
    pipeline = TestPipeline.create();
    String columns =
        "route: direct\ncolumns: {id: string, event_time: timestamp, note: string}\nsource: {header: false, %s}\n";
    pipeline.configure(columns.replace("%s", "max-rejects: 1") + "delta: {location: lake}");
    pipeline.land(
        FIRST + "_" + PERSON + ".txt",
        PERSON + "\t1484168503\ta\nbob\t1484168503\tsaw\t" + PERSON + "\ncarl\t1484168503\tc\n");
    pipeline.ok("load");
    pipeline.configure(columns.replace("%s", "extra-columns: ignore"));
    pipeline.ok("reprocess", "--process-time", FIRST);
    TestFiles.write(pipeline.path("people.csv"), PERSON + "\u00A0\n\ncarl,\n");
    String[] erase = {
      "erase", "--column", "id", "--values-file", "people.csv", "--reason", "test", "--json"
    };

    CommandResult done = pipeline.run(erase).exits(6).says("A file's name");

    assertThat(pipeline.query("SELECT id FROM $T").findValuesAsText("id"))
        .containsExactlyInAnyOrder("bob", "carl");
    assertThat(done.out() + done.err()).doesNotContain(PERSON);
    assertThat(done.texts("warnings"))
        .anyMatch(text -> text.contains("1 of the values (number 3)"));
    assertThat(done.json().at("/erasure/remains")).hasSize(1);
    assertThat(DecodedFiles.with(PERSON, pipeline.path("lake"))).isEmpty();
    assertThat(pipeline.run(erase).exits(6).texts("warnings"))
        .noneMatch(text -> text.contains("spelling"));
    pipeline.ok("erase", "--column", "id", "--value", "carl", "--reason", "another person");
  }

  @Test
  void adoptedRowsKeepTheValuesThatAnotherLoaderGaveThem() {
    List<Event> others = Event.of(0, 3, 1);
    List<Event> faithful = Event.of(1, 3, 1);
    pipeline.land(1, Event.both(own(1, 1), faithful));
    pipeline.land(0, Event.both(own(0, 1), others));
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("state"));
    pipeline.land(0, Event.both(own(0, 1), Event.withOtherValues(others)));
    pipeline.ok("skip", "landing/2017011200-1.txt", "--reason", "loaded by other means");
    pipeline.ok("adopt");

    Crash.at(pipeline, Progress.Step.SEARCH, 1, ObjectArrays.concat(ERASE, "--exact"));

    assertThat(pipeline.ok("load").texts("warnings"))
        .anyMatch(text -> text.contains("2017011201-1.txt, in landing"));
    pipeline.expect(Map.of(0, others, 1, faithful));
    assertThat(pipeline.ok("reprocess", "--all").each("periods", "process_time"))
        .containsExactly("2017011201");
    assertThat(DecodedFiles.with(PERSON, pipeline.path("state"))).isEmpty();
  }

  @Test
  @Tag("slow")
  void cleanTableWithBucketsNeedsNoCompaction() {
    pipeline = TestPipeline.create();
    pipeline.configure("");
    pipeline.query(
        "CREATE TABLE $T (device_id string, event_type string, event_time timestamp, play_time_ms bigint, buffer_time_ms bigint, process_time string)"
            + " PARTITIONED BY (event_year string, event_month string, event_day string, event_hour string)"
            + " CLUSTERED BY (device_id) INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional'='true')");
    List<Event> others = Event.of(0, 20, 1);
    pipeline.land(0, Event.both(own(0, 1), others));
    pipeline.ok("load");
    CommandResult first = pipeline.ok(ERASE);
    assertThat(first.json().at("/erasure/remains")).isEmpty();
    assertThat(DecodedFiles.with(PERSON, pipeline.tableFolder(""))).isEmpty();

    // One base with a file for each bucket leaves Hive nothing to compact.
    CommandResult again = pipeline.ok("erase", "--again", "--reason", "test", "--wait", "4m");

    assertThat(again.texts("warnings")).isEmpty();
    assertThat(again.json().at("/erasure/remains")).isEmpty();
    pipeline.expect(Map.of(0, others));
  }

  /** One event of the person at each of these lags. */
  private static List<Event> own(int index, int... lags) {
    return Event.of(index, lags.length, lags).stream()
        .map(e -> new Event(PERSON, e.kind(), e.time(), e.play(), e.buffer()))
        .toList();
  }
}
