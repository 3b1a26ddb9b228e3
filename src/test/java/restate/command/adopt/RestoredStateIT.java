package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
  private static final String MOVING =
      TestPipeline.COLUMNS + "route: direct\nsource: {archive: move}\n";

  private final TestPipeline site = TestPipeline.create();
  private final List<Event> first = Event.of(0, 5, 1);
  private final List<Event> second = Event.of(0, 4, 1, 2);
  private final List<Event> third = Event.of(0, 3, 1);

  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  void stragglerThatOnlyTheTableHasIsKept(RouteAndLayout way) {
    loseAStraggler(way.configuration());
    land(3, third);

    CommandResult refused =
        site.json("load").exits(2).says("older than", "restate adopt --take-over");
    assertThat(refused.errorCode()).isEqualTo("wrong-ledger");
    site.expect(Map.of(0, Event.both(first, second)));

    assertThat(site.ok("adopt", "--take-over").json().findValuesAsText("name"))
        .containsExactly(P + "-1.txt", "_recovered.jsonl");
    assertThat(site.ok("load").json().get("run").asInt()).isEqualTo(4);
    site.expect(Map.of(0, Event.both(Event.both(first, second), third)));
    site.ok("verify", "--deep");
  }

  @Test
  void correctionOfValuesIsNotUndoneByAnyCommand() {
    site.configure(MOVING + "retention: {table: 400d}").land(0, first);
    site.ok("load");
    site.backUpState();
    List<Event> corrected = site.land(0, Event.withOtherValues(first));
    site.ok("reprocess", "--process-time", P);
    site.restoreState();
    // Entries that need no Hive make the restored ledger longer than the one that was lost.
    for (int file = 5; file < 9; file++) {
      site.ok("skip", land(file, third).toString(), "--reason", "test");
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
      site.run(command.split(" ", -1)).exits(2).says("older than");
    }
    site.ok("adopt", "--take-over", "--dry-run");
    site.run("reprocess", "--process-time", P, "--dry-run").exits(2);

    site.ok("adopt", "--take-over");
    land(2, second);
    site.ok("load");
    site.expect(Map.of(0, Event.both(corrected, second)));
  }

  @Test
  void filesThatAreStillInLandingAreTakenByName() {
    site.configure(TestPipeline.COLUMNS + "route: direct").land(0, first);
    site.land(1, Event.of(1, 2, 1));
    site.ok("load");
    site.backUpState();
    List<Event> corrected = site.land(0, Event.withOtherValues(first));
    site.ok("reprocess", "--process-time", P);
    site.ok("reprocess", "--process-time", "2017011201", "--empty");
    List<Event> later = site.land(2, Event.of(2, 2, 1));
    site.ok("load");
    site.restoreState();

    site.run("load", "--process-time", P).exits(2);
    List<Event> straggler = Event.of(2, 3, 2);
    site.land("2017011202-2.txt", Event.tsv(straggler));
    CommandResult takeOver = site.ok("adopt", "--take-over");

    assertThat(takeOver.json().findValuesAsText("name"))
        .containsExactly(P + "-1.txt", "2017011202-1.txt");
    assertThat(takeOver.texts("warnings"))
        .anyMatch(text -> text.contains("2017011201, so it counts as withdrawn"));
    site.ok("load");
    site.expect(Map.of(0, corrected, 2, Event.both(later, straggler)));
    site.ok("verify", "--deep");
  }

  @Test
  void lostFileThatComesAgainIsNotDoubled() {
    loseAStraggler(MOVING);
    site.ok("adopt", "--take-over");
    land(2, second.subList(0, 2));
    land(3, third);
    site.ok("load");
    site.expect(Map.of(0, Event.both(Event.both(first, second), third)));

    // Today's settings do not apply to the recovered rows.
    site.configure(
        TestPipeline.COLUMNS
            + "route: direct\nsource: {archive: move, format: delimited, zone: Asia/Tokyo}");
    site.ok("reprocess", "--process-time", P);
    site.expect(Map.of(0, Event.both(Event.both(first, second), third)));
  }

  @Test
  void fileThatResemblesTheRecoveredRowsIsLeftToTheOperator() {
    loseAStraggler(MOVING);
    Path uncorrected = land(2, Event.withOtherValues(second));
    site.ok("adopt", "--take-over");
    site.run("load").exits(3).says("lost file in another form");
    site.ok("skip", uncorrected.toString(), "--reason", "older form");

    List<Event> withATwin = Event.both(second.subList(0, 1), third);
    land(3, withATwin);
    site.run("load").exits(3);
    site.ok("reprocess", "--process-time", P, "--missing", "keep");

    site.expect(Map.of(0, Event.both(Event.both(first, second), withATwin)));
  }

  @Test
  void filesAreRecognizedUnderNewSettingsAndThoseThatWaitAreNamed() {
    String text = Event.tsv(first).replace("Z\t", "\t");
    site.configure(TestPipeline.COLUMNS + "route: direct").land(P + "-1.txt", text);
    site.land(1, Event.of(1, 4, 1));
    site.land(2, Event.of(2, 2, 1));
    site.ok("load");
    site.backUpState();
    site.configure(TestPipeline.COLUMNS + "route: direct\nsource: {zone: Asia/Tokyo}")
        .ok("reprocess", "--process-time", P);
    site.land("2017011201-2.txt", Event.tsv(Event.of(1, 2, 2)));
    site.land("2017011202-2.txt", Event.tsv(Event.of(2, 3, 1)));
    site.ok("load");
    site.ok("rollback", "--process-time", "2017011202");
    site.restoreState();
    // A correction that only takes rows out, and has yet to be reprocessed.
    site.land(1, Event.of(1, 4, 1).subList(0, 2));

    CommandResult takeOver = site.ok("adopt", "--take-over");

    assertThat(takeOver.json().findValuesAsText("name"))
        .containsExactly(P + "-1.txt", "2017011201-1.txt", "2017011201-2.txt");
    assertThat(takeOver.texts("warnings"))
        .singleElement()
        .asString()
        .contains("next load adds them: 2017011202-2.txt");
    site.run("load", "--process-time", "2017011201").exits(3).says("changed after being loaded");
  }

  @Test
  void fileThatMayHaveBeenCorrectedSinceHoldsUpTheTakeOver() {
    site.configure(TestPipeline.COLUMNS + "route: direct").land(0, first);
    site.ok("load");
    site.backUpState();
    Path stale = land(2, second);
    List<Event> corrected = Event.withOtherValues(second);
    TestFiles.write(site.path("fix/" + P + "-2.txt"), Event.tsv(corrected));
    site.ok("reprocess", "--process-time", P, "--from", "fix", "--missing", "keep");
    site.restoreState();

    site.run("adopt", "--take-over").exits(3).says("correction of " + P + "-2.txt");
    site.run("load").exits(2);
    site.ok("skip", stale.toString(), "--reason", "corrected");
    site.ok("adopt", "--take-over");
    site.ok("load");

    site.expect(Map.of(0, Event.both(first, corrected)));
  }

  @Test
  void changeThatWasUnderWayAtTheBackupIsNotFinishedOverNewerRows() {
    site.configure(MOVING).land(0, first);
    Crash.at(site, Progress.Step.COMMIT, 1, "load");
    site.backUpState();
    site.land(0, second);
    site.ok("reprocess", "--process-time", P);
    site.restoreState();

    site.run("load").exits(2);
    site.ok("adopt", "--take-over");
    site.ok("load");

    site.expect(Map.of(0, second));
  }

  @Test
  void tableOfTheFirstReleaseIsGuardedByItsCountsUntilItHasAPosition() {
    loseAStraggler(MOVING);
    site.query("ALTER TABLE $T UNSET TBLPROPERTIES ('restate.position')");
    Path waiting = land(3, third);

    site.run("load").exits(2).says("older than");
    site.run("adopt", "--take-over").exits(3).says("move it out of landing");
    TestFiles.delete(waiting);
    site.ok("adopt", "--take-over");
    land(3, third);
    site.ok("load");

    site.expect(Map.of(0, Event.both(Event.both(first, second), third)));
  }

  @Test
  void rowsOfEveryKindOfValueAreRecoveredExactly() {
    site.configure(
        """
        route: direct
        source: {archive: move, zone: Europe/Berlin}
        columns: {event_time: timestamp, s: string, c: char(3), f: float, d: double, n: 'decimal(9,3)', b: boolean,
          x: binary, day: date, m: 'map<int,string>', r: 'struct<t:timestamp,v:array<double>,n:decimal(20,2)>'}
        """);
    site.land(P + "-1.json", "{\"event_time\": \"2017-01-11 22:00:00\"}\n");
    site.ok("load");
    site.backUpState();
    site.land(
        P + "-2.json",
        """
        {"event_time": "2017-01-11 23:00:00.123456789", "s": "a\\tb\\n\\"Ł😀\\\\N", "c": "a", "f": 0.1, "d": 1.234, \
        "n": 1.000, "b": true, "x": "AP8=", "day": "2017-01-11", "m": {"-1": "a\\"b", "2": null}, \
        "r": {"t": "2017-01-11 23:00:00.5", "v": [1e-7, null, "NaN"], "n": 123456789012345678.10}}
        {"event_time": "2017-01-11 23:00:00", "s": "", "d": "-Infinity"}
        {"event_time": "2017-01-11 23:00:00", "s": "", "d": "-Infinity"}
        """);
    site.ok("load");
    JsonNode before = site.query("SELECT * FROM $T");
    site.restoreState();

    assertThat(site.ok("adopt", "--take-over").json().findValuesAsText("records"))
        .containsExactly("1", "3");
    site.ok("reprocess", "--process-time", P);

    assertThat(site.query("SELECT * FROM $T").valueStream())
        .containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void rowsThatCannotBeCopiedOutExactlyAreNeverReplacedUnasked() {
    site.configure(
        "route: direct\nsource: {archive: move}\ncolumns: {event_time: timestamp, x: 'array<binary>'}");
    String row = "{\"event_time\": \"2017-01-11 22:00:00\", \"x\": [\"AP8=\"]}\n";
    site.land(P + "-1.json", row);
    site.ok("load");
    site.backUpState();
    site.land(P + "-2.json", row);
    site.ok("load");
    site.restoreState();

    assertThat(site.ok("adopt", "--take-over").texts("warnings"))
        .anyMatch(text -> text.contains("takes no straggler"));
    site.land(P + "-3.json", row);
    site.run("load").exits(3);

    assertThat(site.query("SELECT 1 FROM $T")).hasSize(2);
  }

  private void loseAStraggler(String configuration) {
    site.configure(configuration).land(0, first);
    site.ok("load");
    site.backUpState();
    land(2, second);
    site.ok("load");
    site.restoreState();
  }

  @CanIgnoreReturnValue
  private Path land(int number, List<Event> events) {
    return site.land(P + "-" + number + ".txt", Event.tsv(events));
  }
}
