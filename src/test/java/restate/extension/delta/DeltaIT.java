package restate.extension.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.delta.kernel.types.StructType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.datafile.DataFileWriter;
import restate.datafile.FileSchema;
import restate.datafile.parquet.ParquetFiles;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.report.Progress;
import restate.storage.FileEntry;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** What restate itself can tell of the copy. {@link DeltaSparkIT} has another reader judge it. */
class DeltaIT {
  private static final String DELTA = TestPipeline.COLUMNS + "delta: {location: lake}\n";

  private final TestPipeline pipeline = TestPipeline.inMemory().configure(DELTA);

  @Test
  void eachRunIsOneCommitAndACrashOnEitherSideOfItAddsNothingTwice() {
    pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.configure(TestPipeline.COLUMNS).ok("load");
    assertThat(pipeline.configure(DELTA).ok("status").texts("next"))
        .containsExactly("restate delta sync");
    assertThat(pipeline.ok("delta", "sync", "--dry-run").json().at("/delta/periods"))
        .extracting(JsonNode::asText)
        .containsExactly(Event.period(0));
    assertThat(pipeline.path("lake")).doesNotExist();
    pipeline.ok("delta", "sync");

    pipeline.land(1, Event.of(1, 4, 1));
    crash(DeltaFollower.SUBJECT, "load");
    assertThat(pipeline.ok("status").json().at("/delta/behind").asBoolean()).isTrue();
    pipeline.ok("load");
    pipeline.land(0, Event.of(0, 3, 3));
    crash(DeltaFollower.SUBJECT + " version 2", "reprocess", "--process-time", Event.period(0));
    pipeline.ok("load");

    assertThat(live())
        .containsExactlyInAnyOrder(
            "21/2017011200-v2-c2-0.parquet 3", "00/2017011201-v1-c1-0.parquet 4");
    assertThat(pipeline.ok("history").each("runs", "delta_version"))
        .containsExactly("null", "0", "null", "1", "2", "null");
    assertThat(pipeline.data().properties()).containsEntry("restate.delta.version", "2");
    assertThat(pipeline.path("lake/" + CopyWriter.FOLDER)).doesNotExist();
    assertThat(pipeline.ok("delta", "sync").json().get("run").isNull()).isTrue();
    pipeline.ok("verify", "--deep");
  }

  @Test
  void syncMendsTheFilesAndLeavesAnotherWritersWorkAlone() {
    pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.ok("load");
    Path lost = parquet().get(0);
    Path orphan = TestFiles.write(lost.resolveSibling("2017011200-v9-c9-0.parquet"), "x");
    Path foreign = TestFiles.write(lost.resolveSibling("part-0.parquet"), "x");
    Path nested =
        TestFiles.write(
            pipeline.path("lake/other").resolve(pipeline.path("lake").relativize(orphan)), "x");
    TestFiles.delete(lost);
    pipeline.run("delta", "convert", "lake/other").exits(2).says("restate delta sync");

    pipeline.run("verify").exits(6);
    assertThat(
            pipeline
                .ok("delta", "sync", "--dry-run")
                .json()
                .at("/delta/differences")
                .findValuesAsText("fault"))
        .containsExactly(
            "missing",
            "in no version",
            "in no version, and not restate's, so it stays",
            "in no version, and not restate's, so it stays");
    pipeline.ok("delta", "sync");
    assertThat(orphan).doesNotExist();
    assertThat(List.of(foreign, nested)).allMatch(Files::exists);
    pipeline.ok("verify");

    DeltaLog log = DeltaLogs.open(pipeline);
    DeltaLogs.commitAsAnotherWriter(log, Set.of(log.files().get(0).path()));
    assertThatThrownBy(() -> DeltaLogs.commitAsAnotherWriter(log, Set.of()))
        .hasMessageContaining("Another writer");
    pipeline.land(1, Event.of(1, 4, 1));
    assertThat(pipeline.json("load").exits(4).says("--take-over").errorCode())
        .isEqualTo("delta-conflict");
    pipeline.run("delta", "sync").exits(4);
    assertThat(pipeline.query("SELECT * FROM $T")).hasSize(10);
    assertThat(DeltaLogs.open(pipeline).version()).isEqualTo(2);
    pipeline.ok("delta", "sync", "--take-over");
    assertThat(DeltaLogs.rows(pipeline)).isEqualTo(10);
  }

  @Test
  void expiryIsACommitAndItsFilesGoWhenNoRetainedVersionNeedsThem() {
    pipeline.configure(
        TestPipeline.COLUMNS + "delta: {location: lake, keep: 2d}\nretention: {table: 3h}");
    List<Event> events = pipeline.land(0, Event.of(0, 6, 1, 9));
    pipeline.ok("load");

    pipeline.ok("expire");
    assertThat(live()).containsExactly("23/2017011200-v1-c0-0.parquet 3");
    assertThat(parquet()).hasSize(2);
    pipeline.at(Instant.now().plus(Duration.ofDays(3)).toString());
    assertThat(pipeline.ok("expire", "--dry-run").json().at("/delta/files_deleted").asInt())
        .isOne();
    assertThat(parquet()).hasSize(2);
    pipeline.ok("expire");
    assertThat(parquet()).hasSize(1);
    pipeline.ok("verify");

    HandMadeTable.dropPeriod(pipeline, 0);
    HandMadeTable.insert(
        pipeline,
        0,
        Event.withOtherValues(
            events.stream()
                .filter(event -> event.time().isAfter(Event.start(0).minusSeconds(7200)))
                .toList()));
    assertThat(pipeline.json("verify", "--deep").exits(6).each("differences", "check"))
        .contains("delta");
  }

  @Test
  void folderThatHoldsOtherFilesIsRefusedAndTheLoadStands() {
    TestFiles.write(pipeline.path("lake/notes.txt"), "mine");
    pipeline.land(0, Event.of(0, 2, 1));

    pipeline.run("load").exits(2).says("notes.txt", "a folder of its own");

    assertThat(pipeline.ok("status").json().get("rows").asInt()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a b: int | has a space",
        "zoned: timestamp with local time zone | Delta has no type"
      })
  void columnThatTheCopyCannotHaveIsRefusedBeforeAnyRowIsLoaded(String column, String fault) {
    pipeline.land(0, Event.of(0, 2, 1));

    pipeline.configure(with(column) + "stored-as: textfile\n").run("load").exits(2).says(fault);

    assertThat(pipeline.ok("status").json().get("rows").asInt()).isZero();
  }

  @Test
  void appendedColumnThatTheCopyCannotHaveIsRefusedBeforeAnyRowIsLoaded() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    pipeline.land(1, Event.of(1, 3, 1));

    pipeline.configure(with("a b: int")).run("load").exits(2).says("can have no Delta copy");

    assertThat(pipeline.configure(DELTA).ok("status").json().get("rows").asInt()).isEqualTo(2);
    pipeline.ok("load");
  }

  @Test
  void tableThatDiffersFromTheLedgerIsNotCopied() {
    List<Event> events = pipeline.land(0, Event.of(0, 4, 1));
    pipeline.configure(TestPipeline.COLUMNS).ok("load");
    HandMadeTable.insert(pipeline, 0, events.subList(0, 1));

    pipeline
        .configure(DELTA)
        .run("delta", "sync")
        .exits(4)
        .says("5 rows instead of 4", "restate verify");
    HandMadeTable.dropPeriod(pipeline, 0);
    pipeline.run("delta", "sync").exits(4).says("0 rows instead of 4");

    assertThat(TestFiles.files(pipeline.path("lake"))).isEmpty();
  }

  @Test
  void copyWhoseTimesHaveAZoneKeepsThatTypeAndItsFiles() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok("load");
    makeAsHive3Did();

    pipeline.land(1, Event.of(1, 3, 1));
    pipeline.ok("load");

    assertThat(live())
        .containsExactlyInAnyOrder(
            "23/2017011200-v1-c0-0.parquet 2", "00/2017011201-v1-c1-0.parquet 3");
    StructType added =
        ParquetFooter.read(TestLocations.of(parquet().get(1)).statExisting(), List.of()).schema();
    assertThat(List.of(added, DeltaLogs.open(pipeline).schema().orElseThrow()))
        .allMatch(DeltaSchemas::hasZonedTimes);
    pipeline.ok("verify", "--deep");
  }

  private static String with(String column) {
    return DELTA.replace("bigint}", "bigint, " + column + "}");
  }

  /** Gives the copy's one file INT96 times, and its first commit their type. */
  private void makeAsHive3Did() {
    List<Column> columns =
        ColumnType.parse(
                "struct<device_id:string,event_type:string,event_time:timestamp,play_time_ms:bigint,buffer_time_ms:bigint>")
            .parts();
    ParquetFiles int96 =
        new ParquetFiles(new FileSchema(columns, FileSchema.NO_PERIOD), Map.of(), true);
    FileEntry file = TestLocations.of(parquet().get(0)).statExisting();
    List<RowBatch> rows = new ArrayList<>();
    int96.read(file, rows::add);
    file.location().delete();
    DataFileWriter writer = int96.create(file.location(), true);
    rows.forEach(some -> writer.write(some, new PeriodId(Event.period(0))));
    String size = "\"size\":" + writer.finish().size();
    Path commit = pipeline.path("lake/_delta_log/" + "0".repeat(20) + ".json");
    TestFiles.write(
        commit,
        TestFiles.read(commit)
            .replace("timestamp_ntz", "timestamp")
            .replace("\"size\":" + file.size(), size));
    TestFiles.delete(commit.resolveSibling("." + commit.getFileName() + ".crc"));
  }

  private void crash(String at, String... args) {
    assertThatThrownBy(
            () ->
                pipeline.run(
                    (step, subject) -> {
                      if (step == Progress.Step.COMMIT && subject.equals(at)) {
                        throw new Crash();
                      }
                    },
                    args))
        .isInstanceOf(Crash.class);
  }

  private List<String> live() {
    return DeltaLogs.open(pipeline).files().stream()
        .map(
            file ->
                file.keys().get("event_hour")
                    + "/"
                    + Path.of(file.path()).getFileName()
                    + " "
                    + file.rows())
        .toList();
  }

  private List<Path> parquet() {
    return TestFiles.files(pipeline.path("lake")).stream()
        .filter(file -> DeltaFile.isOwn(pipeline.path("lake").relativize(file).toString()))
        .toList();
  }
}
