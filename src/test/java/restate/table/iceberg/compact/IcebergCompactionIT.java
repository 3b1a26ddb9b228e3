package restate.table.iceberg.compact;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimap;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.table.iceberg.scan.OwnFiles;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class IcebergCompactionIT {
  private final TestPipeline pipeline = TestPipeline.onIceberg();
  private final Map<Integer, List<Event>> rows = new HashMap<>();

  @Test
  void mergesWhatTheWatermarkHasPassed() {
    loadThreePeriods();
    List<Path> before = pipeline.dataFiles();
    assertThat(pipeline.ok("compact", "--all", "--dry-run").each("partitions", "state"))
        .containsExactly("planned", "planned");
    assertThat(pipeline.dataFiles()).isEqualTo(before);

    CommandResult done = pipeline.ok("compact");
    assertThat(done.each("partitions", "partition"))
        .containsExactly("event_time_hour=2017-01-11-04");
    assertThat(done.json().get("files_before").asInt()).isEqualTo(3);
    assertThat(done.json().get("files_after").asInt()).isEqualTo(1);
    assertThat(pipeline.ok("compact").json().get("run").isNull()).isTrue();
    assertThat(pipeline.ok("compact", "--all").each("partitions", "event_hour"))
        .containsExactly("2017011123");
    pipeline.expect(rows);
    try (OtherEngine other = new OtherEngine(pipeline)) {
      assertThat(other.table().currentSnapshot().operation()).isEqualTo("replace");
      assertThat(IcebergSite.files(other.table())).hasSize(2);
    }
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"position", "equality", "compaction", "spec"})
  void changeByAnotherEngineJustBeforeTheCommitStands(String change) {
    loadThreePeriods();
    try (OtherEngine other = new OtherEngine(pipeline)) {
      List<Multimap<String, Event>> wanted = new ArrayList<>();
      pipeline
          .run(
              (step, subject) -> {
                if (step == Progress.Step.INTENT) {
                  switch (change) {
                    case "position" ->
                        other.deleteByPosition("play_time_ms", rows.get(0).get(0).play());
                    case "equality" ->
                        other.deleteByEquality("play_time_ms", rows.get(0).get(0).play());
                    case "compaction" -> other.compact();
                    default -> other.table().updateSpec().addField("event_type").commit();
                  }
                  wanted.add(other.events());
                }
              },
              "compact",
              "--all")
          .exits(0);

      assertThat(other.events().entries())
          .containsExactlyInAnyOrderElementsOf(Iterables.getOnlyElement(wanted).entries());
      pipeline.configure(TestPipeline.COLUMNS + "iceberg: {keep: 0s}").ok("expire");
      assertThat(other.events().entries())
          .containsExactlyInAnyOrderElementsOf(wanted.get(0).entries());
      assertThat(pipeline.dataFiles().stream().map(Path::toString).filter(OwnFiles::isOwn))
          .hasSize(
              (int)
                  IcebergSite.files(other.table()).stream()
                      .filter(task -> OwnFiles.isOwn(task.file().location()))
                      .count());
    }
  }

  @Test
  void dayIsMergedAsAWholeWithoutAnotherJobsFileAndAfterAKill() {
    rows.put(0, pipeline.land(0, Event.of(0, 2, 1)));
    pipeline.ok("load");
    try (OtherEngine other = new OtherEngine(pipeline)) {
      other
          .table()
          .updateSpec()
          .removeField("event_time_hour")
          .addField(Expressions.day("event_time"))
          .commit();
      rows.put(1, pipeline.land(1, Event.of(1, 4, 3, 5)));
      pipeline.ok("load");
      other.append(null, Event.of(1, 2, 4));
      assertThat(pipeline.ok("compact").json().get("partitions")).isEmpty();
      rows.put(24, pipeline.land(24, Event.of(24, 2, 1)));
      pipeline.ok("load");
      Multimap<String, Event> before = other.events();

      Crash.at(pipeline, Progress.Step.PUBLISH, 1, "compact");
      CommandResult done = pipeline.ok("compact");

      assertThat(done.each("partitions", "partition")).containsExactly("event_time_day=2017-01-11");
      assertThat(done.json().get("files_after").asInt()).isEqualTo(2);
      assertThat(other.events().entries()).containsExactlyInAnyOrderElementsOf(before.entries());
      assertThat(pipeline.dataFiles())
          .filteredOn(file -> file.toString().contains("merged"))
          .hasSize(1);
    }
  }

  @Test
  void damagedFileHoldsUpNoOtherPartition() {
    loadThreePeriods();
    TestFiles.write(pipeline.dataFiles().get(0), "damaged");

    CommandResult done = pipeline.json("compact", "--all").exits(4);

    assertThat(done.each("partitions", "state")).containsExactlyInAnyOrder("done", "failed");
    assertThat(pipeline.dataFiles()).hasSize(7);
  }

  @Test
  void stragglerReadsOnlyTheFooterOfAMergedFile() {
    loadThreePeriods();
    pipeline.ok("compact", "--all");
    List<Path> merged =
        pipeline.dataFiles().stream().filter(file -> file.toString().contains("merged-")).toList();
    assertThat(merged).hasSize(2).allSatisfy(IcebergCompactionIT::invertPages);

    List<Event> late = Event.of(1, 7, 2, 21).subList(6, 7);
    pipeline.land("2017011201-2.txt", Event.tsv(late));
    pipeline.ok("load");

    merged.forEach(IcebergCompactionIT::invertPages);
    rows.merge(1, late, Event::both);
    pipeline.expect(rows);
  }

  @Test
  void statusAsksForItUntilItIsDone() {
    for (int period = 0; period < 12; period++) {
      int shift = period;
      pipeline.land(
          period, Event.of(period, 10, IntStream.range(0, 10).map(lag -> lag + shift).toArray()));
    }
    pipeline.ok("load");
    assertThat(pipeline.ok("status").json().at("/small_files/advice").asText())
        .isEqualTo("Merge them: restate compact");

    assertThat(pipeline.ok("compact", "--all").json().get("files_after").asInt()).isEqualTo(10);
    assertThat(pipeline.ok("status").json().get("small_files").isNull()).isTrue();
  }

  /** Damages all between a Parquet file's first magic number and its footer, or mends that. */
  private static void invertPages(Path file) {
    byte[] bytes = TestFiles.unchecked(() -> Files.readAllBytes(file));
    int tail = bytes.length - 8;
    int footer = tail - ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(tail);
    for (int at = 4; at < footer; at++) {
      bytes[at] = (byte) ~bytes[at];
    }
    TestFiles.unchecked(() -> Files.write(file, bytes));
  }

  /** Each has a file in 04:00 and one in 23:00 of the day before. */
  private void loadThreePeriods() {
    for (int period = 0; period < 3; period++) {
      rows.put(period, pipeline.land(period, Event.of(period, 4, period + 1, period + 20)));
    }
    pipeline.ok("load");
  }
}
