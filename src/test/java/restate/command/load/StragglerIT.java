package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import restate.model.MaskKey;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** What a straggler reads and keeps, on a table that can append. */
class StragglerIT {
  private static final String YAML = TestPipeline.COLUMNS;
  private static final String FIRST = Event.period(0);

  private final TestPipeline pipeline = TestPipeline.inMemory().with(MaskKey.VARIABLE, "a key");
  private final List<Event> rows = new ArrayList<>(Event.of(0, 500, 1, 2));

  @Test
  void onlyTheNewFileIsRead() {
    loadFirst(YAML);

    assertThat(straggle("2", 5)).isEqualTo(1);
    assertThat(straggle("0", 6)).isEqualTo(1);

    assertThat(pipeline.data().appends()).isEqualTo(2);
    assertThat(samples()).hasSize(1);
    expectRows();
  }

  @Test
  void samplesThatAreMissingDamagedOrOutdatedAreMadeAgainOnce() {
    loadFirst(YAML);
    List<Runnable> mishaps =
        List.of(
            () -> TestFiles.delete(pipeline.path("state/samples")),
            () -> TestFiles.write(samples().get(0), "not the samples"),
            () -> TestFiles.write(samples().get(0), ""),
            () -> pipeline.configure(YAML.replace("}", ", added: string}")));

    int files = 1;
    for (Runnable mishap : mishaps) {
      mishap.run();
      assertThat(straggle("a" + ++files, files)).isEqualTo(2);
      assertThat(straggle("a" + ++files, files)).isEqualTo(1);
    }

    assertThat(pipeline.data().appends()).isEqualTo(files - 1);
    expectRows();
  }

  @Test
  void redeliveryIsRefusedFromTheSamplesAlsoOnceTheyHaveBeenMadeAgain() {
    loadFirst(YAML);
    pipeline.land(FIRST + "-2.txt", Event.tsv(Lists.reverse(rows)));
    assertThat(passes(3)).isEqualTo(1);

    TestFiles.delete(pipeline.path("state/samples"));
    assertThat(passes(3)).isEqualTo(2);
    assertThat(passes(3)).isEqualTo(1);
    pipeline.run("load").says("has mostly rows that are also in " + FIRST + "-1.txt");
  }

  @Test
  void archivedCopyThatHasBeenWrittenToIsMendedOrRefused() {
    loadFirst(YAML);
    Path copy = TestFiles.files(pipeline.path("state/archive")).get(0);
    TestFiles.write(copy, "damaged");
    straggle("2", 5);
    assertThat(copy).hasSameBinaryContentAs(pipeline.path("landing/" + FIRST + "-1.txt"));

    TestFiles.delete(copy);
    TestFiles.delete(pipeline.path("landing/" + FIRST + "-1.txt"));
    pipeline.land(FIRST + "-3.txt", Event.tsv(Event.of(0, 6, 1)));
    pipeline.run("load").exits(3).says("is needed to rebuild the period");
    expectRows();
  }

  @Test
  void periodIsWrittenAgainOnlyIfUniqueDisplacesARow() {
    loadFirst(YAML + "unique: {key: [play_time_ms], within: 0s}");
    Event twin = new Event("twin", "k", rows.get(0).time(), rows.get(0).play(), 0);

    pipeline.land(FIRST + "-3.txt", Event.tsv(List.of(twin)));
    pipeline.ok("load");
    pipeline.land(FIRST + "-2.txt", Event.tsv(List.of(twin, twin)));
    assertThat(pipeline.ok("load").each("periods", "duplicates")).containsExactly("3");
    assertThat(pipeline.data().appends()).isEqualTo(2);
    expectRows();

    pipeline.land(FIRST + "-0.txt", Event.tsv(List.of(twin, twin, twin)));
    pipeline.ok("load");
    rows.set(0, twin);
    assertThat(pipeline.data().appends()).isEqualTo(2);
    expectRows();
  }

  @Test
  void interruptedStragglerIsFinishedWithoutDoubling() {
    loadFirst(YAML);
    land("2", 5);
    Crash.at(pipeline, Progress.Step.COMMIT, 1, "load");

    assertThat(pipeline.ok("load").each("periods", "recovered")).containsExactly("true");
    assertThat(straggle("3", 6)).isEqualTo(1);
    expectRows();
  }

  @Test
  void samplesAreClosedAndGoWithErasedMaskedAndExpiredRows() {
    loadFirst(YAML);
    assertThat(
            TestFiles.unchecked(
                () -> Files.getPosixFilePermissions(pipeline.path("state/samples"))))
        .doesNotContain(PosixFilePermission.OTHERS_READ, PosixFilePermission.OTHERS_EXECUTE);

    pipeline.ok("erase", "--column", "device_id", "--value", "device-3", "--reason", "asked");
    assertThat(samples()).isEmpty();

    straggle("2", 5);
    assertThat(samples()).hasSize(1);
    String masked = YAML.replace("event_type: string", "event_type: {type: string, mask: hmac}");
    pipeline.configure(masked + "retention: {archive: 1h}").ok("reprocess", "--stale");
    assertThat(samples()).isEmpty();

    straggle("3", 6);
    IntStream.range(1, 4).forEach(index -> pipeline.land(index, Event.of(index, 3, 1)));
    pipeline.ok("load");
    pipeline.ok("expire");
    assertThat(pipeline.path("state/samples").toFile().list())
        .containsExactlyInAnyOrder(Event.period(2), Event.period(3));
  }

  private void loadFirst(String yaml) {
    pipeline.configure(yaml).land(0, rows);
    pipeline.ok("load");
  }

  private void land(String suffix, int count) {
    List<Event> late = Event.of(0, count, 2, 3);
    pipeline.land(FIRST + "-" + suffix + ".txt", Event.tsv(late));
    rows.addAll(late);
  }

  @CanIgnoreReturnValue
  private int straggle(String suffix, int count) {
    land(suffix, count);
    return passes(0);
  }

  /** Loads, and returns how many times files of the period were read. The old ones take a pass. */
  private int passes(int status) {
    List<Progress.Step> steps = new ArrayList<>();
    pipeline.run((step, subject) -> steps.add(step), "load").exits(status);
    return Collections.frequency(steps, Progress.Step.READ);
  }

  private List<Path> samples() {
    return TestFiles.files(pipeline.path("state/samples"));
  }

  private void expectRows() {
    pipeline.expect(Map.of(0, rows));
  }
}
