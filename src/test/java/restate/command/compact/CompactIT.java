package restate.command.compact;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class CompactIT {
  private final TestPipeline pipeline = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @Test
  @Tag("slow")
  void acidHoursBehindTheWatermarkEndAsOneFileAndAPeriodCanStillBeReplaced() {
    pipeline.configure(TestPipeline.COLUMNS + "layout: acid\nwatermark: {delay: 1h}");
    for (int index = 0; index < 3; index++) {
      table.put(index, pipeline.land(index, Event.of(index, 9, index + 1, index + 4, index + 5)));
      pipeline.ok("load");
    }

    assertThat(pipeline.ok("compact", "--dry-run").texts("sql"))
        .hasSize(2)
        .allMatch(sql -> sql.contains("COMPACT 'major'"));
    JsonNode result = pipeline.ok("compact", "--wait", "4m").json();

    assertThat(List.of(result.get("files_before").asInt(), result.get("files_after").asInt()))
        .containsExactly(6, 2);
    assertThat(pipeline.dataFiles()).as("with the three of the hour that is still open").hasSize(5);
    assertThat(pipeline.ok("compact").json().get("run").isNull()).isTrue();
    table.put(1, pipeline.land(1, Event.of(1, 4, 5, 8)));
    pipeline.ok("reprocess", "--process-time", Event.period(1));
    pipeline.expect(table);
    assertThat(pipeline.ok("compact", "--dry-run").each("partitions", "event_hour"))
        .containsExactly("2017011119", "2017011120");
  }

  @Test
  @Tag("slow")
  void partitionThatIsInNoArchiveComesBackAfterACrashThatEmptiedIt() {
    pipeline.query("CREATE DATABASE db_$T");
    pipeline.named("db_" + pipeline.table() + ".events");
    fillByHand();
    List<Path> before = pipeline.dataFiles();
    assertThat(pipeline.ok("compact", "--dry-run").each("partitions", "files_before"))
        .containsExactly("3");
    assertThat(pipeline.dataFiles()).isEqualTo(before);

    Crash.at(pipeline, Progress.Step.PUBLISH, 1, "compact");
    before.stream()
        .filter(file -> file.toString().contains("process_time=2017011200"))
        .forEach(TestFiles::delete);
    assertThat(pipeline.ok("status").texts("unfinished_upkeep")).containsExactly("compaction");
    pipeline.configure(TestPipeline.COLUMNS.replace("}", ", extra: int}"));
    pipeline.ok("load");

    pipeline.expect(table);
    assertThat(pipeline.dataFiles()).hasSize(2);
    pipeline.ok("verify");
  }

  @Test
  @Tag("slow")
  void crashThatEmptiedAPartitionIsNoSuccessOnceItsCopyHasBeenDropped() {
    fillByHand();
    Crash.at(pipeline, Progress.Step.PUBLISH, 1, "compact");
    pipeline.dataFiles().stream()
        .filter(file -> file.toString().contains("process_time=2017011200"))
        .forEach(TestFiles::delete);
    pipeline
        .query("SHOW TABLES LIKE 'restate_compact_%'")
        .findValuesAsText("tab_name")
        .forEach(copy -> pipeline.query("DROP TABLE " + copy));

    pipeline.run("load").exits(4).says("2017011200 short of rows");
  }

  @Test
  @Tag("slow")
  void crashAtAnyStepLosesNothingAndLeavesNoCopy() {
    fillByHand();
    for (Progress.Step step : List.of(Progress.Step.INTENT, Progress.Step.COUNT)) {
      Crash.at(pipeline, step, 1, "compact");
      pipeline.expect(table);
    }

    pipeline.ok("compact");

    pipeline.expect(table);
    assertThat(pipeline.dataFiles()).hasSize(2);
    assertThat(pipeline.query("SHOW TABLES LIKE 'restate_compact_%'")).isEmpty();
    assertThat(pipeline.run("history").out()).contains("compaction");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"route: staged", "layout: acid"})
  void partitionsOfOwnKeysAreMergedOneByOne(String way) {
    String settings =
        "columns: {id: string, n: int, event_time: timestamp}\nsource: {header: false}\npartition-by: [{name: dt, time: yyyyMMdd, type: int}, id, n]\n";
    boolean acid = way.contains("acid");
    pipeline.configure(settings + (acid ? way : "route: direct"));
    for (int hour = 0; hour < 2; hour++) {
      String time = "\t2017-01-10T0" + hour + ":00:00Z\n";
      pipeline.land(
          Event.period(0) + "-" + hour + ".txt",
          "a/b\t1"
              + time
              + "\t"
              + time
              + "only"
              + hour
              + "\t2"
              + time
              + "z\t3\t2017-01-11T2"
              + hour
              + ":00:00Z\n");
      pipeline.ok("load");
    }
    pipeline.configure(settings + way);
    List<String> partitions = pipeline.partitions();

    if (!acid) {
      Crash.at(pipeline, Progress.Step.COUNT, 1, "compact");
    }
    String out = pipeline.run("compact", "--wait", "4m").exits(0).out();

    assertThat(pipeline.partitions()).isEqualTo(partitions);
    assertThat(
            pipeline.dataFiles().stream().filter(file -> file.toString().contains("dt=20170110")))
        .hasSize(4);
    assertThat(out).contains(acid ? "dt=20170110/id=a%2Fb/n=1" : "No partition");
    pipeline.ok("verify", "--deep");
  }

  private void fillByHand() {
    HandMadeTable.create(pipeline, "EXTERNAL", "string", "'a'='b'");
    table.put(
        0,
        IntStream.rangeClosed(1, 3)
            .mapToObj(count -> HandMadeTable.insert(pipeline, 0, Event.of(0, count, 1)))
            .flatMap(List::stream)
            .toList());
    table.put(1, HandMadeTable.insert(pipeline, 1, Event.of(1, 2, 1)));
    pipeline.configure("").ok("adopt");
    pipeline.configure(TestPipeline.COLUMNS);
  }
}
