package restate.read.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.config.ReplaceMode;
import restate.config.TableSettings;
import restate.datafile.FileSchema;
import restate.datafile.iceberg.IcebergFileForm;
import restate.datafile.staging.StagedFile;
import restate.datafile.staging.StagingFiles;
import restate.datafile.staging.TableFileForm;
import restate.format.parquet.ParquetFooters;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.read.PeriodReader;
import restate.report.PeriodResult;
import restate.storage.FencedDeleter;
import restate.storage.Location;
import restate.table.iceberg.scan.OwnFiles;
import restate.table.iceberg.schema.IcebergTypes;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** Tasks write an Iceberg table's files for its spec, wherever the table is. */
class IcebergTasksTest {
  private static final PeriodId PERIOD = new PeriodId("2017011200");

  @TempDir Path folder;

  @Test
  void partitionsGetTheRowsThatTheClientGivesThem() {
    new TestPipeline(folder);
    TableSettings settings = TestSettings.read(folder, Map.of()).table();
    byte[] bytes = Event.tsv(Event.of(0, 300, 1, 2)).getBytes(UTF_8);
    Location file = TestLocations.of(TestFiles.write(folder.resolve("file"), bytes));
    PeriodRequest.Input input =
        new PeriodRequest.Input(
            file.name(),
            new Archive.ArchivedFile("", bytes.length, file),
            true,
            settings.readSpec(settings.columns()),
            PeriodResult.Source.LANDING);
    PeriodRequest request =
        new PeriodRequest(
            PERIOD,
            Version.Kind.LOAD,
            null,
            ReplaceMode.DROP,
            List.of(input),
            null,
            List.of(),
            List.of());
    LocalTaskRunner runner =
        new LocalTaskRunner(
            TestLocations.of(folder.resolve("jobs")), bytes.length / 3, Optional.empty());

    Map<String, Long> wanted = read("client", settings, request, Optional.empty());

    assertThat(read("tasks", settings, request, Optional.of(runner))).isEqualTo(wanted);
    assertThat(wanted.keySet())
        .hasSizeGreaterThan(3)
        .allMatch(name -> name.matches("event_time_hour=.*/event_type=.*/device_id_bucket=[012]"));
    assertThat(runner.mostTasks()).isGreaterThan(2);
    assertThat(TestFiles.files(folder.resolve("jobs"))).isEmpty();
  }

  /** Returns the rows that the files' footers count in each partition. */
  private Map<String, Long> read(
      String name, TableSettings settings, PeriodRequest request, Optional<TaskRunner> runner) {
    RowShape shape =
        new RowShape(
            settings.columns(),
            "event_time",
            Grain.HOUR,
            StorageLimits.of(StorageFormat.PARQUET).withMicroseconds(true));
    int periodColumn = shape.columns().size();
    Schema schema =
        TypeUtil.assignIncreasingFreshIds(
            IcebergTypes.schema(new FileSchema(shape.columns(), periodColumn).inFileOrder()));
    PartitionSpec spec =
        PartitionSpec.builderFor(schema)
            .hour("event_time")
            .identity("event_type")
            .bucket("device_id", 3)
            .build();
    IcebergFileForm form = IcebergFileForm.of(schema, spec);
    StagingFiles files =
        new StagingFiles(
            shape, Integer.MAX_VALUE, Optional.of(new TableFileForm(periodColumn, Map.of(), form)));
    files.writeTo(onAnotherStore(name), OwnFiles::name);
    Location state = TestLocations.of(folder.resolve(name + "-state"));

    new PeriodReader(
            settings,
            (step, subject) -> {},
            () -> shape,
            PeriodReader.Stores.writable(state, Optional::empty, runner, FencedDeleter.UNLOCKED),
            Ledger.open(state, List.of()),
            warning -> fail(warning))
        .read(request, 1, files, any -> {});

    Map<String, Long> rows = new TreeMap<>();
    for (StagedFile file : files.files(PERIOD)) {
      ParquetMetadata footer = ParquetFooters.read(files.locationOf(PERIOD, file).statExisting());
      assertThat(footer.getFileMetaData().getSchema().getFields())
          .allMatch(field -> field.getId() != null);
      String partition = spec.partitionToPath(form.keys(shape).partition(file.eventKey(), PERIOD));
      footer.getBlocks().forEach(block -> rows.merge(partition, block.getRowCount(), Long::sum));
    }
    return rows;
  }

  private Location onAnotherStore(String name) {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.viewfs.mounttable.lake.link./tables", folder.toUri().toString());
    org.apache.hadoop.fs.Path table = new org.apache.hadoop.fs.Path("viewfs://lake/tables/" + name);
    return new Location(
        TestFiles.unchecked(() -> FileSystem.newInstance(table.toUri(), hadoop)), table);
  }
}
