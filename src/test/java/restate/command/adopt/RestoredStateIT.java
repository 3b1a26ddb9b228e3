package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** The state folder is put back from a backup, while the table has gone on. */
class RestoredStateIT {
  private static final String P = "2017011200";
  private static final String MOVING = TestPipeline.COLUMNS + "source: {archive: move}\n";

  private TestPipeline pipeline = TestPipeline.inMemory();
  private final List<Event> first = Event.of(0, 5, 1);
  private final List<Event> second = Event.of(0, 4, 1, 2);
  private final List<Event> third = Event.of(0, 3, 1);

  @ParameterizedTest
  @Tag("slow")
  @MethodSource("restate.testing.RouteAndLayout#tested")
  void stragglerThatOnlyTheTableHasIsKept(RouteAndLayout setup) {
    pipeline = TestPipeline.create();
    loseAStraggler(setup.configuration());
    land(3, third);

    CommandResult refused =
        pipeline.json("load").exits(2).says("older than", "restate adopt --take-over");
    assertThat(refused.errorCode()).isEqualTo("wrong-ledger");
    pipeline.expect(Map.of(0, Event.both(first, second)));

    assertThat(pipeline.ok("adopt", "--take-over").json().findValuesAsText("name"))
        .containsExactly(P + "-1.txt", "_recovered.jsonl");
    assertThat(pipeline.ok("load").json().get("run").asInt()).isEqualTo(4);
    pipeline.expect(Map.of(0, Event.both(Event.both(first, second), third)));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void correctionOfValuesIsNotUndoneByAnyCommand() {
    pipeline.configure(MOVING + "retention: {table: 400d}").land(0, first);
    pipeline.ok("load");
    pipeline.backUpState();
    List<Event> corrected = pipeline.land(0, Event.withOtherValues(first));
    pipeline.ok("reprocess", "--process-time", P);
    pipeline.restoreState();
    // Entries that need no Hive make the restored ledger longer than the one that was lost.
    for (int file = 5; file < 9; file++) {
      pipeline.ok("skip", land(file, third).toString(), "--reason", "test");
    }

    for (String command :
        List.of(
            "reprocess --process-time " + P,
            "reprocess --empty --process-time " + P,
            "rollback --to-version 1 --process-time " + P,
            "rollback --process-time " + P,
            "compact",
            "expire",
            "adopt",
            "verify")) {
      pipeline.run(command.split(" ", -1)).exits(2).says("older than");
    }
    pipeline.ok("adopt", "--take-over", "--dry-run");
    pipeline.run("reprocess", "--process-time", P, "--dry-run").exits(2);

    pipeline.ok("adopt", "--take-over");
    land(2, second);
    pipeline.ok("load");
    pipeline.expect(Map.of(0, Event.both(corrected, second)));
  }

  @Test
  void filesThatAreStillInLandingAreTakenByName() {
    pipeline.land(0, first);
    pipeline.land(1, Event.of(1, 2, 1));
    pipeline.ok("load");
    pipeline.backUpState();
    List<Event> corrected = pipeline.land(0, Event.withOtherValues(first));
    pipeline.ok("reprocess", "--process-time", P);
    pipeline.ok("reprocess", "--process-time", "2017011201", "--empty");
    List<Event> later = pipeline.land(2, Event.of(2, 2, 1));
    pipeline.ok("load");
    pipeline.restoreState();

    pipeline.run("load", "--process-time", P).exits(2);
    List<Event> straggler = Event.of(2, 3, 2);
    pipeline.land("2017011202-2.txt", Event.tsv(straggler));
    CommandResult takeOver = pipeline.ok("adopt", "--take-over");

    assertThat(takeOver.json().findValuesAsText("name"))
        .containsExactly(P + "-1.txt", "2017011202-1.txt");
    assertThat(takeOver.texts("warnings"))
        .anyMatch(text -> text.contains("2017011201, so it counts as withdrawn"));
    pipeline.ok("load");
    pipeline.expect(Map.of(0, corrected, 2, Event.both(later, straggler)));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void lostFileThatComesAgainIsNotDoubled() {
    loseAStraggler(MOVING);
    pipeline.ok("adopt", "--take-over");
    land(2, second.subList(0, 2));
    land(3, third);
    pipeline.ok("load");
    pipeline.expect(Map.of(0, Event.both(Event.both(first, second), third)));

    // Today's settings do not apply to the recovered rows.
    pipeline.configure(
        TestPipeline.COLUMNS + "source: {archive: move, format: delimited, zone: Asia/Tokyo}");
    pipeline.ok("reprocess", "--process-time", P);
    pipeline.expect(Map.of(0, Event.both(Event.both(first, second), third)));
  }

  @Test
  void fileThatResemblesTheRecoveredRowsIsLeftToTheOperator() {
    loseAStraggler(MOVING);
    Path uncorrected = land(2, Event.withOtherValues(second));
    pipeline.ok("adopt", "--take-over");
    pipeline.run("load").exits(3).says("lost file in another form");
    pipeline.ok("skip", uncorrected.toString(), "--reason", "older form");

    List<Event> withATwin = Event.both(second.subList(0, 1), third);
    land(3, withATwin);
    pipeline.run("load").exits(3);
    pipeline.ok("reprocess", "--process-time", P, "--missing", "keep");

    pipeline.expect(Map.of(0, Event.both(Event.both(first, second), withATwin)));
  }

  @Test
  void filesAreRecognizedUnderNewSettingsAndThoseThatWaitAreNamed() {
    String text = Event.tsv(first).replace("Z\t", "\t");
    pipeline.land(P + "-1.txt", text);
    pipeline.land(1, Event.of(1, 4, 1));
    pipeline.land(2, Event.of(2, 2, 1));
    pipeline.ok("load");
    pipeline.backUpState();
    pipeline
        .configure(TestPipeline.COLUMNS + "source: {zone: Asia/Tokyo}")
        .ok("reprocess", "--process-time", P);
    pipeline.land("2017011201-2.txt", Event.tsv(Event.of(1, 2, 2)));
    pipeline.land("2017011202-2.txt", Event.tsv(Event.of(2, 3, 1)));
    pipeline.ok("load");
    pipeline.ok("rollback", "--process-time", "2017011202");
    pipeline.restoreState();
    // A correction that only takes rows out, and has yet to be reprocessed.
    pipeline.land(1, Event.of(1, 4, 1).subList(0, 2));

    CommandResult takeOver =
        pipeline.json("adopt", "--take-over").exits(3).says("restate skip 2017011202-2.txt");

    assertThat(takeOver.json().findValuesAsText("name"))
        .containsExactly(P + "-1.txt", "2017011201-1.txt", "2017011201-2.txt");
    pipeline.ok("skip", "landing/2017011202-2.txt", "--reason", "rolled back");
    pipeline.ok("adopt", "--take-over");
    pipeline
        .run("load", "--process-time", "2017011201")
        .exits(3)
        .says("changed after being loaded");
  }

  @Test
  void fileThatMayHaveBeenCorrectedSinceHoldsUpTheTakeOver() {
    pipeline.land(0, first);
    pipeline.ok("load");
    pipeline.backUpState();
    Path stale = land(2, second);
    List<Event> corrected = Event.withOtherValues(second);
    TestFiles.write(pipeline.path("fix/" + P + "-2.txt"), Event.tsv(corrected));
    pipeline.ok("reprocess", "--process-time", P, "--from", "fix", "--missing", "keep");
    pipeline.restoreState();

    pipeline.run("adopt", "--take-over").exits(3).says("correction of " + P + "-2.txt");
    pipeline.run("load").exits(2);
    pipeline.ok("skip", stale.toString(), "--reason", "corrected");
    pipeline.ok("adopt", "--take-over");
    pipeline.ok("load");

    pipeline.expect(Map.of(0, Event.both(first, corrected)));
  }

  @Test
  void changeThatWasUnderWayAtTheBackupIsNotFinishedOverNewerRows() {
    pipeline.configure(MOVING).land(0, first);
    Crash.at(pipeline, Progress.Step.COMMIT, 1, "load");
    pipeline.backUpState();
    pipeline.land(0, second);
    pipeline.ok("reprocess", "--process-time", P);
    pipeline.restoreState();

    pipeline.run("load").exits(2);
    pipeline.ok("adopt", "--take-over");
    pipeline.ok("load");

    pipeline.expect(Map.of(0, second));
  }

  @Test
  void tableOfTheFirstReleaseIsGuardedByItsCountsUntilItHasAPosition() {
    loseAStraggler(MOVING);
    assertThat(pipeline.data().properties().remove("restate.position")).isNotNull();
    Path waiting = land(3, third);

    pipeline.run("load").exits(2).says("older than");
    pipeline.run("adopt", "--take-over").exits(3).says("move it out of landing");
    TestFiles.delete(waiting);
    pipeline.ok("adopt", "--take-over");
    land(3, third);
    pipeline.ok("load");

    pipeline.expect(Map.of(0, Event.both(Event.both(first, second), third)));
  }

  @Test
  @Tag("slow")
  void rowsOfEveryKindOfValueAreRecoveredExactly() {
    pipeline = TestPipeline.create();
    pipeline.configure(
        """
        route: direct
        source: {archive: move, zone: Europe/Berlin}
        columns: {event_time: timestamp, s: string, c: char(3), f: float, d: double, n: 'decimal(9,3)', b: boolean,
          x: binary, day: date, m: 'map<int,string>', r: 'struct<t:timestamp,v:array<double>,n:decimal(20,2)>'}
        """);
    pipeline.land(P + "-1.json", "{\"event_time\": \"2017-01-11 22:00:00\"}\n");
    pipeline.ok("load");
    pipeline.backUpState();
    pipeline.land(
        P + "-2.json",
        """
        {"event_time": "2017-01-11 23:00:00.123456789", "s": "a\\tb\\n\\"Ł😀\\\\N", "c": "a", "f": 0.1, "d": 1.234, \
        "n": 1.000, "b": true, "x": "AP8=", "day": "2017-01-11", "m": {"-1": "a\\"b", "2": null}, \
        "r": {"t": "2017-01-11 23:00:00.5", "v": [1e-7, null, "NaN"], "n": 123456789012345678.10}}
        {"event_time": "2017-01-11 23:00:00", "s": "", "d": "-Infinity"}
        {"event_time": "2017-01-11 23:00:00", "s": "", "d": "-Infinity"}
        """);
    pipeline.ok("load");
    JsonNode before = pipeline.query("SELECT * FROM $T");
    pipeline.restoreState();

    assertThat(pipeline.ok("adopt", "--take-over").json().findValuesAsText("records"))
        .containsExactly("1", "3");
    pipeline.ok("reprocess", "--process-time", P);

    assertThat(pipeline.query("SELECT * FROM $T").valueStream())
        .containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  @Tag("slow")
  void nestedBinaryValuesAreRecoveredExactlyAndTakeAStraggler() {
    pipeline = TestPipeline.create();
    pipeline.configure(
        "route: direct\nsource: {archive: move}\ncolumns: {event_time: timestamp, x: 'array<binary>'}");
    String row = "{\"event_time\": \"2017-01-11 22:00:00\", \"x\": [\"AP8=\"]}\n";
    pipeline.land(P + "-1.json", row);
    pipeline.ok("load");
    pipeline.backUpState();
    pipeline.land(P + "-2.json", row.replace("22:00", "22:30"));
    pipeline.ok("load");
    pipeline.restoreState();

    pipeline.ok("adopt", "--take-over");
    pipeline.land(P + "-3.json", row.replace("22:00", "21:00"));
    pipeline.ok("load");

    assertThat(pipeline.query("SELECT hex(x[0]) AS x FROM $T").findValuesAsText("x"))
        .containsExactly("00FF", "00FF", "00FF");
  }

  private void loseAStraggler(String configuration) {
    pipeline.configure(configuration).land(0, first);
    pipeline.ok("load");
    pipeline.backUpState();
    land(2, second);
    pipeline.ok("load");
    pipeline.restoreState();
  }

  @CanIgnoreReturnValue
  private Path land(int number, List<Event> events) {
    return pipeline.land(P + "-" + number + ".txt", Event.tsv(events));
  }
}
