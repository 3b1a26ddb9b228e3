package restate.extension.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** What becomes of the copy's older versions, and of another run's files. */
class DeltaHistoryIT {
  private static final String PERSON = "zoe-the-erased";
  private static final String[] ERASE = {
    "erase", "--column", "device_id", "--value", PERSON, "--reason", "asked"
  };

  private final TestPipeline pipeline =
      TestPipeline.inMemory().configure(TestPipeline.COLUMNS + "delta: {location: lake}\n");

  @Test
  void replacedFileStaysForAsLongAsItIsKeptThoughCheckpointsForgetIt() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    Path replaced = pipeline.path("lake/" + DeltaLogs.open(pipeline).files().get(0).path());
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    commitNothingUpTo(11);

    pipeline.run("verify").exits(6);
    assertThat(blocks(-1)).contains("difference");
    pipeline.ok("delta", "sync", "--take-over");

    assertThat(replaced).exists();
    assertThat(blocks(-1)).doesNotContain("difference");
  }

  @Test
  void erasureLeavesEveryCommitAsItWasWritten() {
    loadPerson();
    Path first = commit(0);
    String written = TestFiles.read(first);
    long time = first.toFile().lastModified();
    assertThat(written).doesNotContain(PERSON).contains("minValues\\\":{\\\"event_time");

    assertThat(DeltaLogs.open(pipeline).properties())
        .containsEntry("delta.dataSkippingStatsColumns", "event_time");

    pipeline.ok(ERASE);

    assertThat(TestFiles.read(first)).isEqualTo(written);
    assertThat(first.toFile().lastModified()).isEqualTo(time);
    assertThat(DecodedFiles.with(PERSON, pipeline.path("lake"))).isEmpty();
  }

  @Test
  void logThatHasErasedValuesAsBoundsBeginsAgainAtACheckpoint() {
    loadAndReplacePersonWithBounds();

    pipeline.ok(ERASE);

    assertThat(DecodedFiles.with(PERSON, pipeline.path("lake"))).isEmpty();
    assertThat(List.of(commit(0), commit(1))).noneMatch(Files::exists);
    pipeline.land(1, Event.of(1, 3, 1));
    pipeline.ok("load");
    assertThat(DeltaLogs.rows(pipeline)).isEqualTo(5);
    pipeline.ok("verify");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(booleans = {false, true})
  void logBeginsAgainThoughItsNewestVersionHasACheckpoint(boolean erasureMakesTheTenth) {
    loadAndReplacePersonWithBounds();
    if (erasureMakesTheTenth) {
      pipeline.land(
          Event.period(1) + "-1.txt", Event.tsv(Event.of(1, 1, 1)).replaceFirst("^[^\t]*", PERSON));
      pipeline.ok("load");
    }
    commitNothingUpTo(erasureMakesTheTenth ? 9 : 10);
    pipeline.ok("delta", "sync", "--take-over");

    pipeline.ok(ERASE);

    assertThat(DeltaLogs.open(pipeline).version()).isEqualTo(erasureMakesTheTenth ? 10 : 11);
    assertIsCleanAndWhole();
  }

  @Test
  void logThatWasLeftHalfTrimmedKeepsItsOnlyCheckpoint() {
    loadAndReplacePersonWithBounds();
    String second = TestFiles.read(commit(1));
    pipeline.ok(ERASE);
    TestFiles.write(commit(1), second);

    pipeline.ok("erase", "--again", "--reason", "killed");

    assertIsCleanAndWhole();
  }

  @Test
  void runWithoutTheLockLeavesItsSuccessorsFilesAlone() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    Path successors =
        TestFiles.write(pipeline.path("lake/_restate_staging/next/0.parquet"), "rows");
    pipeline.ok("verify", "--deep");
    assertThat(successors).exists();

    pipeline.land(1, Event.of(1, 2, 1));
    pipeline
        .run(
            (step, subject) -> {
              if (step == Progress.Step.INTENT && subject.equals(DeltaFollower.SUBJECT)) {
                TestFiles.delete(pipeline.path("state/lock"));
              }
            },
            "load")
        .exits(5);
    assertThat(successors).exists();
    assertThat(blocks(0)).contains("delta");
    assertThat(blocks(-1)).doesNotContain("delta");

    pipeline.ok("load");
    assertThat(successors).doesNotExist();
    assertThat(blocks(0)).doesNotContain("delta");
  }

  private List<String> blocks(int hour) {
    return pipeline.json("wait", "--event-time", Event.period(hour)).each("blocked_by", "reason");
  }

  private void loadPerson() {
    pipeline.land(
        Event.period(0) + "-1.txt",
        Event.tsv(Event.of(0, 2, 1))
            + Event.tsv(Event.of(0, 1, 1)).replaceFirst("^[^\t]*", PERSON));
    pipeline.ok("load");
  }

  private void loadAndReplacePersonWithBounds() {
    loadPerson();
    pipeline.land(0, Event.withOtherValues(Event.of(0, 2, 1)));
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    // Release 0.2.0 wrote the bounds of every column, for added and for removed files.
    String bounds = "\\\"maxValues\\\":{\\\"device_id\\\":\\\"" + PERSON + "\\\"";
    edit(commit(0), "\\\"maxValues\\\":{", bounds + ",");
    edit(commit(1), "{\"remove\":{", "{\"remove\":{\"stats\":\"{" + bounds + "}}\",");
  }

  private void commitNothingUpTo(int version) {
    for (DeltaLog log = DeltaLogs.open(pipeline);
        log.version() < version;
        log = DeltaLogs.open(pipeline)) {
      DeltaLogs.commitAsAnotherWriter(log, Set.of());
    }
  }

  private void assertIsCleanAndWhole() {
    assertThat(DecodedFiles.with(PERSON, pipeline.path("lake"))).isEmpty();
    assertThat(DeltaLogs.rows(pipeline)).isEqualTo(2);
    pipeline.ok("verify");
  }

  private static void edit(Path commit, String text, String replacement) {
    assertThat(TestFiles.read(commit)).contains(text);
    TestFiles.write(commit, TestFiles.read(commit).replace(text, replacement));
    TestFiles.delete(commit.resolveSibling("." + commit.getFileName() + ".crc"));
  }

  private Path commit(int version) {
    return pipeline.path("lake/_delta_log/" + "0".repeat(19) + version + ".json");
  }
}
