package restate.read.unique;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.config.ReplaceMode;
import restate.config.TableSettings;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.model.UniqueKey;
import restate.read.PeriodReader;
import restate.report.PeriodResult;
import restate.storage.Json;
import restate.storage.Location;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

class DeduplicatorTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"a | 2", "b | 3", "[a, b] | 1"})
  void keyWithAnEmptyPartIsNoKey(String key, long duplicates) {
    TableSettings settings = settings("unique: {key: " + key + "}");

    Version version = read(settings, request(settings, "x,y", "x,y", ",y", ",y", "x,", ",", ","));

    assertThat(version.duplicateCount()).isEqualTo(duplicates);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "unique: {key: a} | PT6H",
        "unique: {key: a, within: 0s} | PT0S",
        "unique: {key: a, within: 10m} | PT1H",
        "'unique: {key: a}\nsource: {period: 1d}' | P1D"
      })
  void windowReachesThePeriodBeforeUnlessItIsZero(String yaml, Duration within) {
    assertThat(settings(yaml).shaping().unique().orElseThrow().within()).isEqualTo(within);
  }

  @Test
  void storedVersionThatCountedEmptyKeysReplaysToTheSameRows() throws Exception {
    TableSettings settings = settings("unique: {key: a}");
    PeriodRequest request = request(settings, "x,1", ",2", ",3");
    Version today = read(settings, request);
    String stored = Json.text(today).replace(",\"empty_is_null\":true", "");
    Version old = Json.MAPPER.readValue(stored, Version.class);
    PeriodRequest.Input file = request.inputs().get(0);
    PeriodRequest.Input recorded =
        new PeriodRequest.Input(
            file.name(), file.copy(), true, file.readSpec(), file.origin(), old.files().get(0));

    Version replayed =
        read(
            settings,
            new PeriodRequest(
                request.period(),
                Version.Kind.ROLLBACK,
                1,
                ReplaceMode.OVERWRITE,
                List.of(recorded),
                old,
                List.of(),
                List.of()));

    assertThat(today.rows()).isEqualTo(3);
    assertThat(replayed.rows()).isEqualTo(2);
    assertThat(replayed.uniqueKey().map(UniqueKey::emptyIsNull)).contains(false);
  }

  private TableSettings settings(String yaml) {
    new TestPipeline(folder)
        .configure("columns: {a: string, b: string, event_time: timestamp}\n" + yaml);
    return TestSettings.read(folder).table();
  }

  private PeriodRequest request(TableSettings settings, String... keys) {
    String text =
        Stream.of(keys)
            .map(key -> key + ",2017-01-11T23:00:00Z\n")
            .collect(joining("", "a,b,event_time\n", ""));
    Location file = TestLocations.of(TestFiles.write(folder.resolve("rows.csv"), text));
    PeriodRequest.Input input =
        new PeriodRequest.Input(
            file.name(),
            new Archive.ArchivedFile("", text.length(), file),
            true,
            settings.readSpec(settings.columns()),
            PeriodResult.Source.LANDING);
    return new PeriodRequest(
        new PeriodId("2017011200"),
        Version.Kind.LOAD,
        null,
        ReplaceMode.OVERWRITE,
        List.of(input),
        null,
        List.of(),
        List.of());
  }

  private Version read(TableSettings settings, PeriodRequest request) {
    Location state = TestLocations.of(folder.resolve("state"));
    RowShape shape =
        new RowShape(settings.columns(), "event_time", Grain.HOUR, StorageLimits.of(null));
    PeriodReader.Stores stores =
        PeriodReader.Stores.readOnly(state, Optional::empty, Optional.empty());
    try (KeyStore keys = stores.keys()) {
      return new PeriodReader(
              settings,
              (step, subject) -> {},
              () -> shape,
              stores,
              TestLedgers.open(state),
              warning -> {})
          .count(request, 1);
    }
  }
}
