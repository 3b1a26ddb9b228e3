package restate.read.redelivery;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.config.ReplaceMode;
import restate.config.TableSettings;
import restate.error.Refusal;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.read.PeriodReader;
import restate.read.task.LocalTaskRunner;
import restate.read.task.TaskRunner;
import restate.report.PeriodResult;
import restate.storage.Json;
import restate.storage.Location;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** Reads periods in the client and in tasks, which must come to the same verdict. */
class RedeliveryCheckTest {
  private static final String SAME_ROWS = "has mostly rows that are also in";
  private static final String SAME_TIMES = "has mostly the event times of";
  private static final String MOVE = "source: {archive: move}";
  private static final String UNIQUE = "unique: {key: [play_time_ms], within: 0s}\n";

  @TempDir Path folder;
  private final Random random = new Random(1);

  @Test
  void rowsAreFoundInAnyFormatAndOrderAndUnderAnyName() {
    List<Event> rows = Event.of(0, 300, 1, 2);
    String json =
        Lists.reverse(rows).stream()
            .map(
                e ->
                    Json.text(
                        Map.of(
                            "device_id",
                            e.device(),
                            "event_type",
                            e.kind(),
                            "event_time",
                            e.time().toEpochMilli(),
                            "play_time_ms",
                            e.play(),
                            "buffer_time_ms",
                            String.valueOf(e.buffer()))))
            .collect(joining("\n"));
    assertThat(verdict("", false, Event.tsv(rows), json)).contains(SAME_ROWS);
    assertThat(
            verdict(
                "columns: {device_id: string, event_type: string, event_time: string, play_time_ms: double,"
                    + " buffer_time_ms: 'decimal(12,2)', file: {type: string, from: $file}, line: {type: bigint, from: $line}}",
                false,
                Event.tsv(rows),
                json))
        .contains(SAME_ROWS);
  }

  @Test
  void mostOfTheRowsMustRepeat() {
    List<Event> rows = Event.of(0, 100, 1);
    assertThat(verdict("", false, rows, Event.both(rows.subList(0, 6), Event.of(0, 4, 1))))
        .contains(SAME_ROWS);
    assertThat(verdict("", false, rows, Event.both(rows.subList(0, 4), Event.of(0, 6, 1))))
        .isEmpty();
    assertThat(verdict("", false, rows, rows.subList(7, 8))).contains(SAME_ROWS);
    assertThat(verdict("", false, rows, Event.both(rows, Event.of(0, 400, 1))))
        .contains("has most of the rows of");
  }

  @Test
  void smallPartOfALargeFileIsFound() {
    List<Event> rows = Event.of(0, 300_000, 1);
    assertThat(verdict("", false, rows, rows.subList(1_000, 1_040))).contains(SAME_ROWS);
    assertThat(verdict(MOVE, true, rows, Event.of(0, 40, 1))).isEmpty();
  }

  @Test
  void rowsThatRepeatByNatureAreNoRedeliveryUnlessTheFilesHaveTheSameOnes() {
    List<Event> rows = bySecond(20_000, 1);
    assertThat(verdict("", false, rows, bySecond(20_000, 1))).isEmpty();
    assertThat(verdict("", false, rows, bySecond(30, 1))).isEmpty();
    assertThat(verdict("", false, rows, Lists.reverse(rows))).contains(SAME_ROWS);
  }

  @Test
  void eventTimesCountOnlyOnceTheOldFileIsGone() {
    List<Event> rows = Event.of(0, 100, 1);
    assertThat(verdict("", false, rows, Event.withOtherValues(rows))).isEmpty();
    assertThat(verdict("", true, rows, Event.withOtherValues(rows))).contains(SAME_TIMES);
    assertThat(verdict(MOVE, true, rows, Event.withOtherValues(rows))).contains(SAME_TIMES);
    assertThat(verdict("", true, rows, Event.of(0, 99, 1))).isEmpty();
  }

  @Test
  void busyFeedThatHasEverySecondTakesAStragglerAndRefusesAReplacement() {
    List<Event> rows = bySecond(20_000, 1_000_000);
    assertThat(verdict("", true, rows, bySecond(200, 1_000_000))).isEmpty();
    assertThat(verdict("", true, rows, Event.withOtherValues(rows))).contains(SAME_TIMES);
    assertThat(verdict(MOVE, true, rows, bySecond(20_000, 1_000_000))).isEmpty();
  }

  @Test
  void sensorThatIsLateIsAStragglerWhenRestateHasMovedTheOthers() {
    assertThat(verdict(MOVE, true, everyMinute("north"), everyMinute("south"))).isEmpty();
  }

  @Test
  void withUniqueRepeatsAreDuplicatesButOtherValuesForTheKeysAreNot() {
    List<Event> rows = Event.of(0, 100, 1);
    List<Event> shifted =
        rows.stream()
            .map(
                e -> new Event(e.device(), e.kind(), e.time().plusSeconds(1), e.play(), e.buffer()))
            .toList();
    assertThat(verdict(UNIQUE, true, rows, Lists.reverse(rows))).isEmpty();
    assertThat(verdict(UNIQUE, false, rows, shifted)).isEmpty();
    assertThat(verdict(UNIQUE, true, rows, shifted))
        .contains("has other values for most of the keys of");
    assertThat(verdict(UNIQUE + MOVE, true, rows, shifted.subList(0, 5))).isEmpty();

    String keyless = Event.tsv(rows).replaceAll("Z\t\\d+", "Z\t");
    assertThat(verdict(UNIQUE, false, keyless, keyless)).contains(SAME_ROWS);
  }

  private List<Event> bySecond(int count, int values) {
    return Stream.generate(
            () ->
                new Event(
                    "d",
                    "k",
                    Event.start(-1).plusSeconds(random.nextInt(3_600)),
                    random.nextInt(values),
                    0))
        .limit(count)
        .toList();
  }

  private static List<Event> everyMinute(String sensor) {
    return IntStream.range(0, 60)
        .mapToObj(minute -> new Event(sensor, "k", Event.start(-1).plusSeconds(60L * minute), 1, 0))
        .toList();
  }

  private String verdict(String yaml, boolean oldIsGone, List<Event> old, List<Event> added) {
    return verdict(yaml, oldIsGone, Event.tsv(old), Event.tsv(added));
  }

  /** Returns the refusal, or else nothing. */
  private String verdict(String yaml, boolean oldIsGone, String old, String added) {
    Path site = folder.resolve(UUID.randomUUID().toString());
    new TestPipeline(site)
        .configure(yaml.startsWith("columns") ? yaml : TestPipeline.COLUMNS + yaml);
    TableSettings settings = TestSettings.read(site, Map.of()).table();
    PeriodRequest request =
        new PeriodRequest(
                new PeriodId(Event.period(0)),
                Version.Kind.STRAGGLER,
                null,
                ReplaceMode.OVERWRITE,
                List.of(
                    input(site.resolve("old"), old, settings, PeriodResult.Source.ARCHIVE),
                    input(site.resolve("new"), added, settings, PeriodResult.Source.LANDING)),
                null,
                List.of(),
                List.of())
            .checkingRows(oldIsGone ? Set.of("old") : Set.of());
    String here = read(site, settings, request, Optional.empty());
    TaskRunner tasks =
        new LocalTaskRunner(
            TestLocations.of(site.resolve("jobs")), old.length() / 3, Optional.empty());
    assertThat(read(site, settings, request, Optional.of(tasks))).isEqualTo(here);
    return here;
  }

  private static PeriodRequest.Input input(
      Path path, String text, TableSettings settings, PeriodResult.Source origin) {
    Location file = TestLocations.of(TestFiles.write(path, text));
    return new PeriodRequest.Input(
        file.name(),
        new Archive.ArchivedFile("", text.length(), file),
        true,
        settings.readSpec(settings.columns()),
        origin);
  }

  private static String read(
      Path site, TableSettings settings, PeriodRequest request, Optional<TaskRunner> tasks) {
    Location state = TestLocations.of(site.resolve("state"));
    RowShape shape =
        new RowShape(settings.columns(), "event_time", Grain.HOUR, StorageLimits.of(null));
    try {
      new PeriodReader(
              settings,
              (step, subject) -> {},
              () -> shape,
              PeriodReader.Stores.readOnly(state, Optional::empty, tasks),
              Ledger.open(state, List.of()),
              warning -> {})
          .count(request, 1);
      return "";
    } catch (Refusal refusal) {
      return refusal.getMessage();
    }
  }
}
