package restate.command.compact;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Compaction where restate writes the files. */
class CompactFilesIT {
  private static final String FILES =
      TestPipeline.COLUMNS + "layout: files\nstored-as: orc\nlocation: table\n";

  private final TestPipeline pipeline = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @Test
  void partitionsAreMergedAsTheWatermarkPassesThemAndAnInterruptedMergeIsFinished() {
    pipeline.configure(FILES + "watermark: {delay: 1h}");
    for (int index = 0; index < 3; index++) {
      table.put(index, pipeline.land(index, Event.of(index, 6, index + 1, index + 4)));
    }
    pipeline.ok("load");

    assertThat(pipeline.ok("compact", "--dry-run").each("partitions", "event_hour"))
        .containsExactly("2017011120");
    Crash.at(pipeline, Progress.Step.COUNT, 1, "compact");
    assertThat(pipeline.ok("status").texts("unfinished_upkeep")).containsExactly("compaction");
    pipeline.ok("compact");
    assertThat(files()).hasSize(4);

    pipeline.configure(FILES.replace("}", ", extra: int}"));
    table.put(9, pipeline.land(9, Event.of(9, 2, 1)));
    pipeline.ok("load");
    assertThat(pipeline.ok("compact").each("partitions", "event_hour"))
        .containsExactly("2017011123");

    assertThat(files()).hasSize(3);
    pipeline.expect(table);
    assertThat(pipeline.rowCountStatistic()).isEqualTo(20);
  }

  @Test
  @Tag("slow")
  void withNoTimeKeyEachPartitionIsDueAndADamagedOrForeignFileStopsNoOther() {
    pipeline.configure(FILES + "partition-by: [event_type]");
    for (int index = 0; index < 2; index++) {
      pipeline.land(
          Event.period(index) + "-1.txt", row(index, "a/b") + row(index, "bad") + row(index, ""));
    }
    pipeline.ok("load");
    Path damaged =
        files().stream().filter(file -> file.toString().contains("=bad")).findFirst().orElseThrow();
    TestFiles.write(damaged, "not a data file");
    Path foreign = TestFiles.write(pipeline.path("table/event_type=a%2Fb/000000_0"), "");

    assertThat(pipeline.run("compact").exits(4).says(damaged.getFileName().toString()).out())
        .contains("event_type=a%2Fb", "7 files before");

    assertThat(files()).hasSize(5).contains(foreign, damaged);
    assertThat(
            TestFiles.files(pipeline.path("state/ledger")).stream()
                .filter(file -> file.toString().endsWith(".json"))
                .map(TestFiles::read))
        .noneMatch(entry -> entry.contains("a/b") || entry.contains("a%2Fb"));
    pipeline.run("compact").exits(4);
  }

  @Test
  @Tag("slow")
  void directRouteMergesAPeriodsStragglersAndKeepsWidenedValues() {
    String narrow = TestPipeline.COLUMNS.replace("play_time_ms: bigint", "play_time_ms: int");
    pipeline.configure(narrow + "route: direct\nlocation: table");
    table.put(0, pipeline.land(0, Event.of(0, 4, 1, 2)));
    pipeline.ok("load");
    pipeline.configure(TestPipeline.COLUMNS + "route: direct\nlocation: table");
    List<Event> late = List.of(new Event("late", "PLAY", Event.start(-1), 1L << 40, 1));
    pipeline.land(Event.period(0) + "-2.txt", Event.tsv(late));
    table.merge(0, late, Event::both);
    pipeline.ok("load");

    pipeline.ok("compact");

    assertThat(files()).hasSize(2);
    pipeline.expect(table);
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void mergedFileHasTheTablesTypesUntilALoadWidensThem() throws SQLException {
    String narrow =
        FILES.replace("orc", "parquet").replace("play_time_ms: bigint", "play_time_ms: int");
    pipeline.configure(narrow);
    for (int index = 0; index < 2; index++) {
      table.put(index, pipeline.land(index, Event.of(index, 3, index + 1)));
    }
    pipeline.ok("load");

    pipeline.configure(narrow.replace("play_time_ms: int", "play_time_ms: double"));
    pipeline.ok("compact", "--all");

    assertThat(files()).hasSize(1);
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        PreparedStatement query =
            duckDb.prepareStatement("SELECT typeof(play_time_ms) FROM read_parquet(?)")) {
      query.setString(1, files().get(0).toString());
      ResultSet types = query.executeQuery();
      types.next();
      assertThat(types.getString(1)).isEqualTo("INTEGER");
    }
    pipeline.configure(narrow).expect(table);
  }

  private static String row(int index, String kind) {
    return Event.tsv(List.of(new Event("d" + index, kind, Event.start(index - 1), index, 1)));
  }

  private List<Path> files() {
    return TestFiles.files(pipeline.path("table"));
  }
}
