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
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class CompactIT {
  private final TestPipeline site = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @Test
  void acidHoursBehindTheWatermarkEndAsOneFileAndAPeriodCanStillBeReplaced() {
    site.configure(TestPipeline.COLUMNS + "layout: acid\nwatermark: {delay: 1h}");
    for (int index = 0; index < 3; index++) {
      table.put(index, site.land(index, Event.of(index, 9, index + 1, index + 4, index + 5)));
      site.ok("load");
    }

    assertThat(site.ok("compact", "--dry-run").texts("sql"))
        .hasSize(2)
        .allMatch(sql -> sql.contains("COMPACT 'major'"));
    JsonNode result = site.ok("compact", "--wait", "4m").json();

    assertThat(List.of(result.get("files_before").asInt(), result.get("files_after").asInt()))
        .containsExactly(6, 2);
    assertThat(site.dataFiles()).as("with the three of the hour that is still open").hasSize(5);
    assertThat(site.ok("compact").json().get("run").isNull()).isTrue();
    table.put(1, site.land(1, Event.of(1, 4, 5, 8)));
    site.ok("reprocess", "--process-time", Event.period(1));
    site.expect(table);
    assertThat(site.ok("compact", "--dry-run").each("partitions", "event_hour"))
        .containsExactly("2017011119", "2017011120");
  }

  @Test
  void partitionThatIsInNoArchiveComesBackAfterACrashThatEmptiedIt() {
    fillByHand();
    List<Path> before = site.dataFiles();
    assertThat(site.ok("compact", "--dry-run").each("partitions", "files_before"))
        .containsExactly("3");
    assertThat(site.dataFiles()).isEqualTo(before);

    Crash.at(site, Progress.Step.PUBLISH, 1, "compact");
    before.stream()
        .filter(file -> file.toString().contains("process_time=2017011200"))
        .forEach(TestFiles::delete);
    assertThat(site.ok("status").texts("unfinished_upkeep")).containsExactly("compaction");
    site.configure(TestPipeline.COLUMNS.replace("}", ", extra: int}"));
    site.ok("load");

    site.expect(table);
    assertThat(site.dataFiles()).hasSize(2);
    site.ok("verify");
  }

  @Test
  @Tag("slow")
  void crashThatEmptiedAPartitionIsNoSuccessOnceItsCopyHasBeenDropped() {
    fillByHand();
    Crash.at(site, Progress.Step.PUBLISH, 1, "compact");
    site.dataFiles().stream()
        .filter(file -> file.toString().contains("process_time=2017011200"))
        .forEach(TestFiles::delete);
    site.query("SHOW TABLES LIKE 'restate_compact_%'")
        .findValuesAsText("tab_name")
        .forEach(copy -> site.query("DROP TABLE " + copy));

    site.run("load").exits(4).says("2017011200 short of rows");
  }

  @Test
  @Tag("slow")
  void crashAtAnyStepLosesNothingAndLeavesNoCopy() {
    fillByHand();
    for (Progress.Step step : List.of(Progress.Step.INTENT, Progress.Step.COUNT)) {
      Crash.at(site, step, 1, "compact");
      site.expect(table);
    }

    site.ok("compact");

    site.expect(table);
    assertThat(site.dataFiles()).hasSize(2);
    assertThat(site.query("SHOW TABLES LIKE 'restate_compact_%'")).isEmpty();
    assertThat(site.run("history").out()).contains("compaction");
  }

  private void fillByHand() {
    HandMadeTable.create(site, "EXTERNAL", "string", "'a'='b'");
    table.put(
        0,
        IntStream.rangeClosed(1, 3)
            .mapToObj(count -> HandMadeTable.insert(site, 0, Event.of(0, count, 1)))
            .flatMap(List::stream)
            .toList());
    table.put(1, HandMadeTable.insert(site, 1, Event.of(1, 2, 1)));
    site.configure("").ok("adopt");
    site.configure(TestPipeline.COLUMNS);
  }
}
