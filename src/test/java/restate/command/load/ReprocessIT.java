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

  private final TestPipeline pipeline = TestPipeline.inMemory();

  @ParameterizedTest
  @CsvSource({"drop, 0", "overwrite, 9"})
  void replacesOnePeriodAndDropsTheHoursThatItLeft(String replace, int rowsSeenMidway) {
    TestPipeline onHive = TestPipeline.create();
    onHive.configure(TestPipeline.COLUMNS + "replace: " + replace);
    onHive.land(0, Event.of(0, 9, 1, 2, 3));
    List<Event> other = onHive.land(1, Event.of(1, 9, 2, 3, 4));
    onHive.ok("load");
    List<Event> fixed = onHive.land(0, Event.of(0, 6, 1, 2));
    List<Integer> seen = new ArrayList<>();

    CommandResult run =
        onHive.run(
            (step, subject) -> {
              if (step == Progress.Step.PUBLISH) {
                seen.add(onHive.query("SELECT * FROM $T WHERE process_time = '" + P + "'").size());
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
    assertThat(onHive.partitions()).hasSize(5);
    onHive.expect(Map.of(0, fixed, 1, other));
  }

  @Test
  void badCorrectionLeavesTheTableAsItWas() {
    List<Event> loaded = pipeline.land(0, Event.of(0, 5, 1));
    pipeline.ok("load");
    pipeline.land(P + "-1.txt", "d\tk\t2017-02-30T10:00:00Z\t1\t1\n");

    pipeline.run("reprocess", "--process-time", P).exits(3).says("no such date");

    pipeline.expect(Map.of(0, loaded));
    assertThat(TestFiles.files(pipeline.path("state/archive"))).hasSize(1);
  }

  @Test
  void neitherLoadNorReprocessUndoesACorrection() {
    pipeline.land(P + "-1.txt", "bad\n");
    pipeline.run("load").exits(3);
    List<Event> fixed = Event.of(0, 4, 2);
    TestFiles.write(pipeline.path("fix/" + P + "-1.txt"), Event.tsv(fixed));

    assertThat(pipeline.run("reprocess", "--process-time", P, "--from", "fix").exits(0).out())
        .containsPattern(P + "-1.txt +given +4");
    pipeline.ok("load");
    assertThat(pipeline.run("reprocess", "--process-time", P).exits(0).out())
        .containsPattern(P + "-1.txt +archive +4");

    pipeline.expect(Map.of(0, fixed));
  }

  @Test
  void loadDoesNotUndoTheRollbackOfAFileThatReachedLandingLater() {
    List<Event> first = pipeline.land(0, Event.of(0, 5, 1));
    pipeline.ok("load");
    Path extra = TestFiles.write(pipeline.path(P + "-2.txt"), Event.tsv(Event.of(0, 3, 2)));
    pipeline.ok("load", extra.toString(), "--process-time", P);
    pipeline.land(P + "-2.txt", TestFiles.read(extra));

    pipeline.ok("rollback", "--process-time", P);
    pipeline.ok("load");

    pipeline.expect(Map.of(0, first));
  }

  @Test
  void withdrawalOfAnInterruptedFirstLoadLasts() {
    pipeline.land(0, Event.of(0, 5, 1));
    Crash.at(
        pipeline,
        Progress.Step.PUBLISH,
        1,
        "load",
        "landing/" + P + "-1.txt",
        "--process-time",
        "2017011201");
    assertThat(pipeline.ok("status").each("files", "process_time")).containsExactly("2017011201");

    pipeline.ok("reprocess", "--process-time", "2017011201", "--empty");
    pipeline.ok("load");

    pipeline.expect(Map.of());
  }

  @Test
  void missingFileMustBeSettled() {
    List<Event> first = pipeline.land(0, Event.of(0, 5, 1));
    Path second = pipeline.land(P + "-2.txt", Event.tsv(Event.of(0, 3, 2)));
    pipeline.ok("load");
    Path renamed = pipeline.land(P + "-3.txt", TestFiles.read(second));
    TestFiles.delete(second);
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", P, "--missing", "keep", "--dry-run")
                .each("skipped", "name"))
        .containsExactly(P + "-3.txt");
    TestFiles.delete(renamed);

    pipeline.run("reprocess", "--process-time", P).exits(3).says(P + "-2.txt", "--missing keep");
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", P, "--missing", "keep")
                .each("periods", "rows"))
        .containsExactly("8");
    pipeline.ok("reprocess", "--process-time", P, "--missing", "drop");

    TestFiles.delete(pipeline.path("landing/" + P + "-1.txt"));
    pipeline.run("reprocess", "--process-time", P, "--missing", "drop").exits(3).says("--empty");
    pipeline.expect(Map.of(0, first));
  }

  @Test
  void emptyWithdrawsAPeriodOrClosesAGap() {
    pipeline.land(0, Event.of(0, 5, 1));
    List<Event> kept = pipeline.land(2, Event.of(2, 5, 1));
    pipeline.ok("load");
    assertThat(pipeline.ok("status").texts("gaps")).containsExactly("2017011201");
    pipeline.run("reprocess", "--process-time", "2017011201").exits(3).says("no files", "--empty");
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", P + "..2017011203", "--dry-run")
                .each("periods", "process_time"))
        .containsExactly(P, "2017011202");

    pipeline.ok("reprocess", "--process-time", P + "..2017011201", "--empty");
    pipeline.ok("load");

    assertThat(pipeline.ok("status").texts("gaps")).isEmpty();
    TestFiles.delete(pipeline.path("landing/" + P + "-1.txt"));
    assertThat(
            pipeline
                .ok("reprocess", "--process-time", P + "..2017011202", "--dry-run")
                .each("periods", "process_time"))
        .containsExactly("2017011202");
    pipeline.expect(Map.of(2, kept));
  }

  @Test
  void rollbacksGoFurtherBackAndNeverForward() {
    List<Event> first = pipeline.land(0, Event.of(0, 5, 1));
    pipeline.ok("load");
    List<Event> second = pipeline.land(0, Event.of(0, 6, 2));
    pipeline.ok("reprocess", "--process-time", P);
    List<Event> third = pipeline.land(0, Event.of(0, 7, 3));
    pipeline.ok("reprocess", "--process-time", P);

    assertThat(pipeline.ok("rollback", "--process-time", P).each("periods", "outcome"))
        .containsExactly("rolled-back");
    pipeline.expect(Map.of(0, second));
    pipeline.ok("rollback", "--process-time", P);
    pipeline.run("rollback", "--process-time", P).exits(3).says("no earlier version");
    pipeline.ok("load");
    pipeline.expect(Map.of(0, first));

    pipeline.run("rollback", "--process-time", P, "--to-version", "9").exits(2).says("5 versions");
    pipeline.ok("rollback", "--process-time", P, "--to-version", "3");
    assertThat(
            pipeline
                .ok("rollback", "--process-time", P, "--to-version", "3")
                .each("periods", "rows"))
        .isEmpty();
    pipeline.expect(Map.of(0, third));
  }

  @Test
  void rollbackReadsWithTheSettingsOfThatVersion() {
    pipeline.land(P + "-1.txt", "d\tk\t2017-01-11 22:30:00\t1\t1\n");
    pipeline.ok("load");
    pipeline.configure(TestPipeline.COLUMNS + "source: {zone: Europe/Berlin}");

    pipeline.ok("reprocess", "--process-time", P);
    assertThat(pipeline.partitions()).singleElement().asString().contains("event_hour=21");
    pipeline.ok("rollback", "--process-time", P);

    assertThat(pipeline.partitions()).singleElement().asString().contains("event_hour=22");
  }

  @Test
  void periodWhoseFileIsNowhereIsRefused() {
    List<Event> loaded = pipeline.land(0, Event.of(0, 5, 1));
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("landing/" + P + "-1.txt"));
    TestFiles.write(TestFiles.files(pipeline.path("state/archive")).get(0), "rot");
    pipeline.land(P + "-2.txt", Event.tsv(Event.of(0, 3, 2)));

    pipeline.run("load").exits(3).says(P + "-1.txt is needed", "damaged");

    pipeline.expect(Map.of(0, loaded));
  }
}
