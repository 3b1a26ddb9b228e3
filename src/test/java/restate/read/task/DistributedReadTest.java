package restate.read.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.config.ReplaceMode;
import restate.config.TableSettings;
import restate.datafile.staging.StagingFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.read.PeriodReader;
import restate.report.PeriodResult;
import restate.rows.convert.RandomFiles;
import restate.storage.FencedDeleter;
import restate.storage.Location;
import restate.testing.CheckRunner;
import restate.testing.MessyFiles;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/**
 * Wherever its files are cut, a period must give the version, rejects, rows and refusal that the
 * client's own reading gives. More: {@code -Dcases=5000}.
 */
class DistributedReadTest {
  private static final PeriodId PERIOD = new PeriodId("2017011200");

  @TempDir Path folder;
  private int readInParts;
  private String below = "";

  @ParameterizedTest
  @ValueSource(strings = {"json", "csv", "parquet", "orc", "avro"})
  void mappedFilesGiveWhatTheClientGives(String format) throws IOException {
    for (int seed = 0; seed < cases(); seed++) {
      Random random = new Random(seed * 1_000L);
      byte[] bytes = RandomFiles.of(format, random, folder.resolve("scratch-" + seed));
      for (int table = 0; table < 3; table++) {
        compare(
            random,
            RandomFiles.table(random)
                .replace("source: {", "source: {max-rejects: 100%, max-event-hours: 100000, "),
            bytes);
      }
    }
    assertThat(readInParts).isPositive();
  }

  @Test
  void messyDelimitedFilesGiveWhatTheClientGives() {
    for (int seed = 0; seed < 2 * cases(); seed++) {
      Random random = new Random(seed * 1_000L);
      MessyFiles messy = new MessyFiles(random);
      compare(
          random,
          MessyFiles.COLUMNS
              + (seed % 3 == 0 ? "unique: {key: [t]}\n" : "")
              + (seed % 3 == 1
                  ? "unique: {key: [t], keep: last, by: event_time, delete-when: 'length(t) % 3 = 0'}\n"
                  : "")
              + "source: {max-rejects: 100%"
              + (seed % 4 == 1 ? ", escapes: backslash}" : "}"),
          messy.file(150, seed % 2 == 0 ? "," : "\t", seed % 3 != 1),
          messy.file(5, ",", false),
          new byte[0]);
    }
    assertThat(readInParts).isPositive();
  }

  @Test
  void recordThatRunsOverEveryCutIsReadByOneTask() {
    String rows = ("2017-01-11T23:00:00Z,\"" + "line\n".repeat(200) + "\"\n").repeat(3);
    assertThat(
            compare(
                new Random(0), "columns: {event_time: timestamp, s: string}", rows.getBytes(UTF_8)))
        .anyMatch(item -> item.contains("2017011123=3"));
    assertThat(readInParts).isZero();
  }

  @Test
  void tooManyRejectsRefuseThePeriodInTheSameWords() {
    String rows = "2017-01-11T23:00:00Z,1\n".repeat(300) + "2017-01-11T23:00:00Z,x\n".repeat(9_000);
    assertThat(
            compare(
                new Random(0), "columns: {event_time: timestamp, n: int}", rows.getBytes(UTF_8)))
        .anyMatch(item -> item.contains("At least 1,001 bad rows"));
  }

  @Test
  void newFieldInAnyPartReachesTheClientAsARejectThatCallsForAColumn() {
    String start = "{\"event_time\":\"2017-01-11T23:00:00Z\"";
    String rows = (start + "}\n").repeat(300) + start + ",\"coupon\":1}\n";
    String yaml = "columns: {event_time: timestamp}\nsource: {extra-columns: add}";
    assertThat(compare(new Random(0), yaml, rows.getBytes(UTF_8)))
        .anyMatch(item -> item.contains("line 301: there is no column for the field"));
    assertThat(readInParts).isPositive();
  }

  @Test
  void truncatedTimesOfAllTasksAreCounted() {
    String rows = "2017-01-11T23:00:00.123456789Z,1\n2017-01-11T23:00:00.123456Z,2\n".repeat(300);
    String yaml = "columns: {event_time: timestamp, n: int}\nstored-as: parquet";

    assertThat(compare(new Random(0), yaml, rows.getBytes(UTF_8))).contains("300 truncated");
    assertThat(readInParts).isPositive();
  }

  @Test
  void dateOrderComesFromTheWholeFile() {
    String rows = "13/01/2017 10:00:00,1\n".repeat(100) + "12/01/2017 00:10:00,2\n".repeat(300);
    assertThat(
            compare(
                new Random(0), "columns: {event_time: timestamp, n: int}", rows.getBytes(UTF_8)))
        .anyMatch(item -> item.contains("2017011200=300"));
    assertThat(readInParts).isOne();
  }

  @Test
  void foldersAreFieldsOfEveryPartAndSparseFieldsRaiseNoWarning() {
    below = "dt=2017-01-12/country=DE/";
    String columns = "columns: {event_time: timestamp, country: string, n: int";
    byte[] text = (CheckRunner.TIME + "\t1\n").repeat(50).getBytes(UTF_8);
    byte[] json =
        ("{\"event_time\":\"" + CheckRunner.TIME + "\",\"n\":1}\n").repeat(50).getBytes(UTF_8);

    for (List<String> found :
        List.of(
            compare(new Random(1), columns + "}", text),
            compare(new Random(1), columns + ", rare: int}", json))) {
      assertThat(found.get(0)).contains("folderFields=[country]");
      assertThat(found.subList(1, found.size())).hasSize(50).allMatch(row -> row.contains("DE"));
    }
    assertThat(readInParts).isEqualTo(2);
  }

  @Test
  void tasksComputeAndDropAsTheClientDoes() {
    String yaml =
        """
     columns:
       event_time: timestamp
       n: {type: int, stored: false}
       label: {type: string, sql: "concat(process_time, '-', n * 2)"}
     source: {drop: [{sql: "n = 2"}]}
     """;
    byte[] text =
        (CheckRunner.TIME + "\t1\n" + CheckRunner.TIME + "\t2\n").repeat(50).getBytes(UTF_8);

    List<String> found = compare(new Random(1), yaml, text);
    assertThat(found.subList(1, found.size()))
        .hasSize(50)
        .allMatch(row -> row.contains(PERIOD + "-2"));
    assertThat(readInParts).isOne();
  }

  @Test
  void archiveOfEnvelopesIsReadByOneTask() {
    String envelope =
        "{\"a\":[{\"b\":[{\"event_time\":\"" + CheckRunner.TIME + "\"},7]}],\"s\":\"around\"}";
    String yaml =
        "columns: {event_time: timestamp, s: string}\nsource: {records: 'a[].b', max-rejects: 2}";

    assertThat(
            compare(new Random(0), yaml, SampleFiles.packed("tar", "1", envelope, "2", envelope)))
        .filteredOn(item -> item.contains("around"))
        .hasSize(2);
    assertThat(readInParts).isZero();
  }

  private static int cases() {
    return Integer.getInteger("cases", 60) / 20;
  }

  @CanIgnoreReturnValue
  private List<String> compare(Random random, String yaml, byte[]... files) {
    Path site = folder.resolve(UUID.randomUUID().toString());
    new TestPipeline(site).configure(yaml);
    TableSettings settings;
    try {
      settings = TestSettings.read(site, Map.of(MaskKey.VARIABLE, "key")).table();
    } catch (Failure notATable) {
      assertThat(notATable.code()).isEqualTo(ErrorCode.CONFIG);
      return List.of();
    }
    List<PeriodRequest.Input> inputs = new ArrayList<>();
    for (byte[] bytes : files) {
      Location file =
          TestLocations.of(TestFiles.write(site.resolve("file-" + inputs.size()), bytes));
      inputs.add(
          new PeriodRequest.Input(
              below + file.name(),
              new Archive.ArchivedFile("", bytes.length, file),
              true,
              settings.readSpec(settings.columns()),
              PeriodResult.Source.LANDING));
    }
    PeriodRequest request =
        new PeriodRequest(
            PERIOD, Version.Kind.LOAD, null, ReplaceMode.DROP, inputs, null, List.of(), List.of());
    LocalTaskRunner runner =
        new LocalTaskRunner(
            TestLocations.of(site.resolve("jobs")),
            files[0].length / (2 + random.nextInt(5)) + random.nextInt(50),
            settings.shaping().maskKey());
    List<String> wanted = read(site.resolve("client"), settings, request, Optional.empty());
    List<String> found = read(site.resolve("tasks"), settings, request, Optional.of(runner));

    readInParts += !runner.hasRepeatedAJob() && runner.mostTasks() > files.length ? 1 : 0;
    assertThat(found).as(yaml).containsExactlyElementsOf(wanted);
    assertThat(TestFiles.files(site.resolve("jobs"))).isEmpty();
    return found;
  }

  private static List<String> read(
      Path state, TableSettings settings, PeriodRequest request, Optional<TaskRunner> runner) {
    List<String> found = new ArrayList<>();
    StorageLimits limits =
        StorageLimits.of(null).withMicroseconds(settings.storedAs() == StorageFormat.PARQUET);
    RowShape shape = new RowShape(settings.columns(), "event_time", Grain.HOUR, limits);
    PeriodReader.Stores stores =
        PeriodReader.Stores.writable(
            TestLocations.of(state), Optional::empty, runner, FencedDeleter.UNLOCKED);
    StagingFiles staging = new StagingFiles(shape, 100_000, Optional.empty());
    staging.writeTo(TestLocations.of(state.resolve("staged")));
    try {
      PeriodReader reader =
          new PeriodReader(
              settings,
              (step, subject) -> {},
              () -> shape,
              stores,
              Ledger.open(TestLocations.of(state), List.of()),
              found::add);
      Version version = reader.read(request, 1, staging, any -> {});
      found.add(version.toString());
      if (limits.microseconds()) {
        found.add(reader.truncatedTimes() + " truncated");
      }
      stores.rejects().forEach(version, reject -> found.add(reject + reject.raw()));
      TestFiles.files(state.resolve("staged")).stream()
          .flatMap(DistributedReadTest::rows)
          .sorted()
          .forEach(found::add);
    } catch (Refusal refusal) {
      found.add(refusal.getMessage());
    }
    return found;
  }

  private static Stream<String> rows(Path file) {
    return TestFiles.unchecked(
        () -> {
          List<String> rows = new ArrayList<>();
          Location location = TestLocations.of(file);
          try (Reader reader =
                  OrcFile.createReader(
                      location.path(),
                      OrcFile.readerOptions(location.fileSystem().getConf())
                          .filesystem(location.fileSystem()));
              RecordReader records = reader.rows()) {
            VectorizedRowBatch batch = reader.getSchema().createRowBatch();
            while (records.nextBatch(batch)) {
              for (int row = 0; row < batch.size; row++) {
                StringBuilder text = new StringBuilder();
                // The last column is the number of the file.
                for (int column = 0; column < batch.numCols - 1; column++) {
                  batch.cols[column].stringifyValue(text.append('|'), row);
                }
                rows.add(text.toString());
              }
            }
          }
          return rows.stream();
        });
  }
}
