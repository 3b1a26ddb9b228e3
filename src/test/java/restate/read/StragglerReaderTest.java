package restate.read;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.archive.landing.LandingFile;
import restate.config.TableSettings;
import restate.datafile.FileSchema;
import restate.datafile.staging.StagingFiles;
import restate.datafile.staging.TableFileForm;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.read.task.LocalTaskRunner;
import restate.read.task.TaskRunner;
import restate.report.PeriodResult;
import restate.storage.FencedDeleter;
import restate.storage.Json;
import restate.storage.Location;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** Adds seeded files one by one, here and in tasks, and compares that with reading them all. */
class StragglerReaderTest {
  private static final int FILES = 5;
  private static final int SPLIT_BYTES = 700;
  private static final PeriodId EARLIER = new PeriodId(Event.period(0));
  private static final PeriodId PERIOD = new PeriodId(Event.period(1));

  @TempDir Path folder;
  private final Random random = new Random();
  private TableSettings settings;
  private RowShape shape;
  private int keys;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void versionIsThatOfAllFilesUnlessARowIsDisplaced(int seed) {
    random.setSeed(seed);
    keys = 300 << seed % 6;
    configure(seed % 3 == 0 ? "" : "unique: {key: [play_time_ms], within: 1h}");
    TaskRunner tasks =
        new LocalTaskRunner(
            TestLocations.of(folder.resolve("jobs")), SPLIT_BYTES, Optional.empty());
    PeriodReader adding = reader("adding", Optional.of(tasks).filter(any -> seed % 2 == 0));
    PeriodReader whole = reader("whole", Optional.empty());
    PeriodRequest earlier = request(EARLIER, "earlier", 100);
    for (PeriodReader reader : List.of(adding, whole)) {
      reader.deduplicator().noteStaged(earlier, reader.count(earlier, 1));
    }

    Version current = adding.read(request(PERIOD, "5", 200), 1, staging(), any -> {});
    for (int number = 2; number <= FILES; number++) {
      PeriodRequest request =
          request(PERIOD, random.nextInt(10) + "-" + number, 1 + random.nextInt(40))
              .keeping(current, current.files());
      PeriodRequest all =
          request.whole(stores("adding", Optional.empty()).archive(), Optional.empty());
      Version wanted = whole.count(all, number);

      Optional<Version> found = adding.stragglers().read(request, number, staging(), any -> {});

      boolean displaces = !rows(whole, all).containsAll(rows(whole, all.withInputs(loaded(all))));
      assertThat(found).isEqualTo(Optional.of(wanted).filter(any -> !displaces));
      current = displaces ? adding.read(all, number, staging(), any -> {}) : found.orElseThrow();
      assertThat(adding.deduplicator().isUpToDate(current)).isTrue();
    }
  }

  @Test
  void partitionsAreCountedAcrossStragglersAlsoOnceTheSamplesAreLost() {
    keys = Integer.MAX_VALUE;
    configure("");
    PartitionKey play = new PartitionKey(shape.columns().get(shape.indexOf("play_time_ms")), null);
    PartitionSpec byPlay = new PartitionSpec(List.of(play));
    shape =
        new RowShape(
            byPlay.arrange(shape.columns(), shape.limits()),
            "event_time",
            Grain.HOUR,
            byPlay,
            shape.limits());
    PeriodReader reader = reader("adding", Optional.empty());
    Version first = reader.read(request(PERIOD, "1", 10_500), 1, staging(), any -> {});
    PeriodRequest more = request(PERIOD, "2", 1_000).keeping(first, first.files());

    for (int round = 0; round < 2; round++) {
      assertThatThrownBy(() -> reader.stragglers().read(more, 2, staging(), any -> {}))
          .hasMessageContaining("more than 10,000 partitions");
      TestFiles.delete(folder.resolve("adding/samples"));
    }
  }

  private static List<PeriodRequest.Input> loaded(PeriodRequest request) {
    return request.inputs().stream().filter(input -> input.replayed() != null).toList();
  }

  private static Set<List<Object>> rows(PeriodReader reader, PeriodRequest request) {
    Set<List<Object>> rows = new HashSet<>();
    reader.rows(request, batch -> batch.forEach(row -> rows.add(Arrays.asList(row.values()))));
    return rows;
  }

  private void configure(String unique) {
    new TestPipeline(folder)
        .configure(TestPipeline.COLUMNS + "source: {max-rejects: 50%}\n" + unique);
    settings = TestSettings.read(folder, Map.of()).table();
    shape = new RowShape(settings.columns(), "event_time", Grain.HOUR, StorageLimits.of(null));
  }

  /** Returns a request for one new file, which has been archived. */
  private PeriodRequest request(PeriodId period, String name, int records) {
    String text = Stream.generate(this::record).limit(records).collect(joining());
    Location landed = TestLocations.of(TestFiles.write(folder.resolve("landing/" + name), text));
    LandingFile file = LandingFile.given(name, landed.statExisting());
    Archive archive = stores("adding", Optional.empty()).archive();
    PeriodRequest.Input input =
        new PeriodRequest.Input(
            name,
            archive.take(period, List.of(file), () -> {}).get(file),
            true,
            settings.readSpec(settings.columns()),
            PeriodResult.Source.LANDING);
    return PeriodRequest.of(period, Version.Kind.STRAGGLER, List.of(input));
  }

  private String record() {
    Map<String, Object> fields = new TreeMap<>();
    fields.put("event_time", Event.start(-3).plusMillis(random.nextInt(20_000_000)).toString());
    fields.put("play_time_ms", random.nextInt(keys));
    switch (random.nextInt(20)) {
      case 0 -> fields.put("buffer_time_ms", "no number");
      case 1 -> fields.remove("play_time_ms");
      default -> fields.put("device_id", "device-" + random.nextInt(5));
    }
    return Json.text(fields) + "\n";
  }

  private StagingFiles staging() {
    return new StagingFiles(
        shape, 100, Optional.of(new TableFileForm(FileSchema.NO_PERIOD, Map.of())));
  }

  private PeriodReader.Stores stores(String state, Optional<TaskRunner> tasks) {
    return PeriodReader.Stores.writable(
        TestLocations.of(folder.resolve(state)), Optional::empty, tasks, FencedDeleter.UNLOCKED);
  }

  private PeriodReader reader(String state, Optional<TaskRunner> tasks) {
    return new PeriodReader(
        settings,
        (step, subject) -> {},
        () -> shape,
        stores(state, tasks),
        Ledger.open(TestLocations.of(folder.resolve(state)), List.of()),
        warning -> {});
  }
}
