package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class ReprocessIT {
  private static final String P = "2017011200";

  private final TestPipeline site = TestPipeline.create();

  @ParameterizedTest
  @CsvSource({"drop, 0", "overwrite, 9"})
  void replacesOnePeriodAndDropsTheHoursThatItLeft(String replace, int rowsSeenMidway) {
    site.configure(TestPipeline.COLUMNS + "replace: " + replace);
    site.land(0, Event.of(0, 9, 1, 2, 3));
    List<Event> other = site.land(1, Event.of(1, 9, 2, 3, 4));
    site.ok("load");
    List<Event> fixed = site.land(0, Event.of(0, 6, 1, 2));
    List<Integer> seen = new ArrayList<>();

    CommandResult run =
        site.run(
            (step, subject) -> {
              if (step == Progress.Step.PUBLISH) {
                seen.add(site.query("SELECT * FROM $T WHERE process_time = '" + P + "'").size());
              }
            },
            "reprocess",
            "--process-time",
            P,
            "--json");

    assertThat(run.exits(0).texts("changed_event_hours"))
        .containsExactly("2017011121", "2017011122", "2017011123");
    assertThat(run.each("periods", "rows_before")).containsExactly("9");
    assertThat(seen).containsExactly(9, rowsSeenMidway);
    assertThat(site.partitions()).hasSize(5);
    site.expect(Map.of(0, fixed, 1, other));
  }

  @Test
  void badCorrectionLeavesTheTableAsItWas() {
    List<Event> loaded = site.land(0, Event.of(0, 5, 1));
    site.ok("load");
    site.land(P + "-1.txt", "d\tk\t2017-02-30T10:00:00Z\t1\t1\n");

    site.run("reprocess", "--process-time", P).exits(3).says("no such date");

    site.expect(Map.of(0, loaded));
    assertThat(TestFiles.files(site.path("state/archive"))).hasSize(1);
  }

  @Test
  void neitherLoadNorReprocessUndoesACorrection() {
    site.land(P + "-1.txt", "bad\n");
    site.run("load").exits(3);
    List<Event> fixed = Event.of(0, 4, 2);
    TestFiles.write(site.path("fix/" + P + "-1.txt"), Event.tsv(fixed));

    assertThat(site.run("reprocess", "--process-time", P, "--from", "fix").exits(0).out())
        .containsPattern(P + "-1.txt +given +4");
    site.ok("load");
    assertThat(site.run("reprocess", "--process-time", P).exits(0).out())
        .containsPattern(P + "-1.txt +archive +4");

    site.expect(Map.of(0, fixed));
  }

  @Test
  void loadDoesNotUndoTheRollbackOfAFileThatReachedLandingLater() {
    List<Event> first = site.land(0, Event.of(0, 5, 1));
    site.ok("load");
    Path extra = TestFiles.write(site.path(P + "-2.txt"), Event.tsv(Event.of(0, 3, 2)));
    site.ok("load", extra.toString(), "--process-time", P);
    site.land(P + "-2.txt", TestFiles.read(extra));

    site.ok("rollback", "--process-time", P);
    site.ok("load");

    site.expect(Map.of(0, first));
  }

  @Test
  void withdrawalOfAnInterruptedFirstLoadLasts() {
    site.land(0, Event.of(0, 5, 1));
    Crash.at(
        site,
        Progress.Step.PUBLISH,
        1,
        "load",
        "landing/" + P + "-1.txt",
        "--process-time",
        "2017011201");
    assertThat(site.ok("status").each("files", "process_time")).containsExactly("2017011201");

    site.ok("reprocess", "--process-time", "2017011201", "--empty");
    site.ok("load");

    site.expect(Map.of());
  }

  @Test
  void missingFileMustBeSettled() {
    List<Event> first = site.land(0, Event.of(0, 5, 1));
    Path second = site.land(P + "-2.txt", Event.tsv(Event.of(0, 3, 2)));
    site.ok("load");
    Path renamed = site.land(P + "-3.txt", TestFiles.read(second));
    TestFiles.delete(second);
    assertThat(
            site.ok("reprocess", "--process-time", P, "--missing", "keep", "--dry-run")
                .texts("warnings"))
        .singleElement()
        .asString()
        .contains("both are loaded");
    TestFiles.delete(renamed);

    site.run("reprocess", "--process-time", P).exits(3).says(P + "-2.txt", "--missing keep");
    assertThat(
            site.ok("reprocess", "--process-time", P, "--missing", "keep").each("periods", "rows"))
        .containsExactly("8");
    site.ok("reprocess", "--process-time", P, "--missing", "drop");

    site.expect(Map.of(0, first));
  }

  @Test
  void emptyWithdrawsAPeriodOrClosesAGap() {
    site.land(0, Event.of(0, 5, 1));
    List<Event> kept = site.land(2, Event.of(2, 5, 1));
    site.ok("load");
    assertThat(site.ok("status").texts("gaps")).containsExactly("2017011201");
    site.run("reprocess", "--process-time", "2017011201").exits(3).says("no files", "--empty");
    assertThat(
            site.ok("reprocess", "--process-time", P + "..2017011203", "--dry-run")
                .each("periods", "process_time"))
        .containsExactly(P, "2017011202");

    site.ok("reprocess", "--process-time", P + "..2017011201", "--empty");
    site.ok("load");

    assertThat(site.ok("status").texts("gaps")).isEmpty();
    TestFiles.delete(site.path("landing/" + P + "-1.txt"));
    assertThat(
            site.ok("reprocess", "--process-time", P + "..2017011202", "--dry-run")
                .each("periods", "process_time"))
        .containsExactly("2017011202");
    site.expect(Map.of(2, kept));
  }

  @Test
  void rollbacksGoFurtherBackAndNeverForward() {
    List<Event> first = site.land(0, Event.of(0, 5, 1));
    site.ok("load");
    List<Event> second = site.land(0, Event.of(0, 6, 2));
    site.ok("reprocess", "--process-time", P);
    List<Event> third = site.land(0, Event.of(0, 7, 3));
    site.ok("reprocess", "--process-time", P);

    assertThat(site.ok("rollback", "--process-time", P).each("periods", "outcome"))
        .containsExactly("rolled-back");
    site.expect(Map.of(0, second));
    site.ok("rollback", "--process-time", P);
    site.run("rollback", "--process-time", P).exits(3).says("no earlier version");
    site.ok("load");
    site.expect(Map.of(0, first));

    site.run("rollback", "--process-time", P, "--to-version", "9").exits(2).says("5 versions");
    site.ok("rollback", "--process-time", P, "--to-version", "3");
    assertThat(
            site.ok("rollback", "--process-time", P, "--to-version", "3").each("periods", "rows"))
        .isEmpty();
    site.expect(Map.of(0, third));
  }

  @Test
  void rollbackReadsWithTheSettingsOfThatVersion() {
    site.land(P + "-1.txt", "d\tk\t2017-01-11 22:30:00\t1\t1\n");
    site.ok("load");
    site.configure(TestPipeline.COLUMNS + "source: {zone: Europe/Berlin}");

    site.ok("reprocess", "--process-time", P);
    assertThat(site.partitions()).singleElement().asString().contains("event_hour=21");
    site.ok("rollback", "--process-time", P);

    assertThat(site.partitions()).singleElement().asString().contains("event_hour=22");
  }

  @Test
  void periodWhoseFileIsNowhereIsRefused() {
    List<Event> loaded = site.land(0, Event.of(0, 5, 1));
    site.ok("load");
    TestFiles.delete(site.path("landing/" + P + "-1.txt"));
    TestFiles.write(TestFiles.files(site.path("state/archive")).get(0), "rot");
    site.land(P + "-2.txt", Event.tsv(Event.of(0, 3, 2)));

    site.run("load").exits(3).says(P + "-1.txt is needed", "damaged");

    site.expect(Map.of(0, loaded));
  }
}
