package restate.command.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class UnfinishedFilesIT {
  private static final String YAML = TestPipeline.COLUMNS;
  private static final String FIRST = Event.period(0);

  private final TestPipeline pipeline = TestPipeline.inMemory().configure(YAML);
  private final List<Event> rows = Event.of(0, 20, 1);
  private final String text = Event.tsv(rows);
  private final String halfANumber = text.substring(0, Event.tsv(rows.subList(0, 10)).length() - 2);

  @Test
  @EnabledOnOs(OS.LINUX)
  void openFileIsPendingAndIsNotMovedAway() throws IOException {
    pipeline.configure(YAML + "source: {archive: move}");
    Path file = pipeline.land(FIRST + "-1.txt", Event.tsv(rows.subList(0, 10)));
    try (OutputStream writer = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      assertThat(pipeline.ok("load").each("pending", "reason"))
          .containsExactly("it is open for writing");
      writer.write(Event.tsv(rows.subList(10, 15)).getBytes(UTF_8));
    }

    List<OutputStream> reopened = new ArrayList<>();
    pipeline
        .run(
            (step, subject) -> {
              if (step == Progress.Step.COMMIT) {
                reopened.add(
                    TestFiles.unchecked(
                        () -> Files.newOutputStream(file, StandardOpenOption.APPEND)));
              }
            },
            "load")
        .exits(0);
    try (OutputStream writer = reopened.get(0)) {
      writer.write(Event.tsv(rows.subList(15, 20)).getBytes(UTF_8));
    }
    pipeline.ok("load");
    pipeline.expect(Map.of(0, rows));
    assertThat(file).doesNotExist();
  }

  @Test
  void periodThatLacksAPendingFileHoldsItsHours() {
    pipeline.configure(
        YAML
            + "source: {settle: 1h}\ncompleteness: {markers: ready, hold-low-volume: false}\nwatermark: {delay: 0s}");
    IntStream.range(0, 9)
        .forEach(
            index ->
                settle(
                    pipeline.land(
                        Event.period(index) + "-1.txt", Event.tsv(Event.of(index, 20, 1)))));
    Path late = pipeline.land(Event.period(4) + "-2.txt", Event.tsv(Event.of(4, 3, 2)));
    pipeline.land(Event.period(9) + "-1.txt", Event.tsv(Event.of(9, 20, 1)));
    Path marker = pipeline.path("ready/" + Event.period(4) + "/_SUCCESS");

    pipeline.ok("load");
    assertThat(
            pipeline
                .json("wait", "--event-time", Event.period(4))
                .exits(6)
                .each("blocked_by", "reason"))
        .containsExactly("pending");
    assertThat(marker).doesNotExist();
    pipeline.ok("wait", "--event-time", Event.period(5));

    settle(late);
    pipeline.ok("load");
    pipeline.ok("wait", "--event-time", Event.period(4));
    assertThat(marker).exists();
  }

  @Test
  void reprocessThatLeavesAPendingFileOutHoldsItsHours() {
    pipeline.configure(YAML + "source: {settle: 1h}");
    settle(pipeline.land(FIRST + "-1.txt", text));
    pipeline.land(FIRST + "-2.txt", Event.tsv(Event.of(0, 3, 2)));

    pipeline.ok("reprocess", "--process-time", FIRST);
    assertThat(pipeline.json("wait", "--event-time", FIRST).exits(6).each("blocked_by", "reason"))
        .contains("pending");
  }

  @Test
  void reprocessHoldsTheHoursOfAFileThatChangesWhileItIsRead() {
    pipeline.land(FIRST + "-1.txt", text);
    pipeline.land(FIRST + "-2.txt", Event.tsv(Event.of(0, 3, 2)));
    String longer = Event.tsv(Event.of(0, 9, 2));

    pipeline
        .run(
            (step, subject) -> pipeline.land(FIRST + "-2.txt", longer),
            "reprocess",
            "--process-time",
            FIRST)
        .exits(0);

    assertThat(pipeline.json("wait", "--event-time", FIRST).exits(6).each("blocked_by", "reason"))
        .contains("pending");
  }

  private static void settle(Path file) {
    TestFiles.unchecked(() -> Files.setLastModifiedTime(file, FileTime.fromMillis(0)));
  }

  @Test
  void grownFileIsLoadedAgainAndItsCutValueIsMended() {
    pipeline.land(FIRST + "-1.txt", halfANumber);
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("10");
    pipeline.land(0, rows);
    assertThat(pipeline.ok("status").each("files", "state")).containsExactly("new");
    CommandResult load = pipeline.ok("load");
    assertThat(load.each("periods", "outcome")).containsExactly("loaded");
    assertThat(load.texts("warnings")).isEmpty();
    pipeline.expect(Map.of(0, rows));
  }

  @Test
  void cutRowMayLeaveItsHourWhenItsFileGrows() {
    pipeline.configure("columns: {id: int, event_time: timestamp}");
    TestFiles.unchecked(
        () ->
            Files.setLastModifiedTime(
                pipeline.land(FIRST + ".txt", "1\t2017-01-11T23:00:00"), FileTime.fromMillis(0)));
    pipeline.ok("load");
    pipeline.land(FIRST + ".txt", "1\t2017-01-11T23:00:00+02:00\n");
    assertThat(pipeline.ok("load").texts("changed_event_hours"))
        .containsExactly("2017011121", "2017011123");
    assertThat(pipeline.query("SELECT event_hour FROM $T").findValuesAsText("event_hour"))
        .containsExactly("21");
  }

  @Test
  void fileThatGrowsAfterACorrectionDoesNotUndoIt() {
    pipeline.land(0, rows.subList(0, 10));
    pipeline.ok("load");
    TestFiles.write(
        pipeline.path("fix/" + FIRST + "-1.txt"),
        Event.tsv(Event.withOtherValues(rows.subList(0, 10))));
    pipeline.ok("reprocess", "--process-time", FIRST, "--from", "fix");
    pipeline.land(0, rows);
    pipeline.run("load").exits(3).says("changed after being loaded");
  }

  @Test
  void correctionThatKeepsItsSizeAndTimeIsNoticed() throws IOException {
    Path file = pipeline.land(FIRST + "-1.txt", text);
    FileTime time = Files.getLastModifiedTime(file);
    pipeline.ok("load");
    Files.setLastModifiedTime(pipeline.land(FIRST + "-1.txt", text), time);
    assertThat(pipeline.ok("load").each("periods", "outcome")).isEmpty();
    Files.setLastModifiedTime(
        pipeline.land(FIRST + "-1.txt", text.replace("device", "dev1ce")), time);
    pipeline.run("load").exits(3).says("changed after being loaded");
  }

  @Test
  void truncatedFileIsTakenOnlyByForce() {
    pipeline.land(0, rows);
    pipeline.ok("load");
    pipeline.land(0, rows.subList(0, 3));
    assertThat(pipeline.ok("reprocess", "--all").each("periods", "rows")).containsExactly("20");
    pipeline
        .run("reprocess", "--process-time", FIRST)
        .exits(3)
        .says("only the beginning", "--force");
    pipeline.ok(
        "reprocess", "--process-time", FIRST, "--force", "--reason", "the rest was test traffic");
    pipeline.expect(Map.of(0, rows.subList(0, 3)));
  }

  @Test
  void correctionThatWouldBeLeftOutOrLoadedBesideItsOriginalIsRefused() {
    pipeline.land("east/" + FIRST + "-1.txt", text);
    pipeline.ok("load");
    TestFiles.write(
        pipeline.path("fix/" + FIRST + "-1.txt"), Event.tsv(Event.withOtherValues(rows)));
    Path unnamed = TestFiles.write(pipeline.path("fix/more.txt"), Event.tsv(Event.of(0, 2, 1)));
    String[] command = {"reprocess", "--process-time", FIRST, "--from", "fix", "--missing", "keep"};
    pipeline.run(command).exits(3).says("names give no period", "more.txt");
    TestFiles.delete(unnamed);
    pipeline.run(command).exits(3).says("would be loaded beside east/");
  }
}
