package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestPipeline;

class FromTableIT {
  private final TestPipeline old = TestPipeline.create();
  private final TestPipeline pipeline = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @Test
  @Tag("slow")
  void partitionedBecomesAcidWithoutItsFilesThoughTheCopyIsInterrupted() {
    table.putAll(
        Map.of(0, old.land(0, Event.of(0, 6, 1, 2)), 1, old.land(1, Event.of(1, 6, 2, 9))));
    old.ok("load");
    pipeline.configure("layout: acid");
    assertThat(
            pipeline.ok("adopt", "--from-table", old.table(), "--dry-run").each("periods", "rows"))
        .containsExactly("6", "6");
    assertThat(pipeline.query("SHOW TABLES LIKE '$T'")).isEmpty();

    Crash.at(pipeline, Progress.Step.COUNT, 1, "adopt", "--from-table", old.table());
    table.put(2, pipeline.land(2, Event.of(2, 3, 3)));
    pipeline.ok("load");

    pipeline.expect(table);
    assertThat(pipeline.ok("status").each("periods", "rows")).containsExactly("6", "6", "3");
    assertThat(pipeline.ok("adopt", "--from-table", old.table()).json().get("periods")).isEmpty();
    pipeline.expect(table);
    pipeline.ok("verify");
  }

  @ParameterizedTest
  @ValueSource(strings = {"acid", "partitioned"})
  @Tag("slow")
  void periodsThatWereCorrectedOrWithdrawnAreCopiedAgain(String layout) {
    old.configure(TestPipeline.COLUMNS + "route: direct");
    List<Event> first = old.land(0, Event.of(0, 4, 1, 2));
    table.put(1, old.land(1, Event.of(1, 3, 1)));
    old.land(2, Event.of(2, 3, 1));
    old.ok("load");
    pipeline.configure("layout: " + layout + "\nlanding: " + old.path("landing"));
    pipeline.ok("adopt", "--from-table", old.table());
    table.put(0, old.land(0, Event.withOtherValues(first)));
    old.ok("reprocess", "--process-time", Event.period(0));
    old.ok("reprocess", "--process-time", Event.period(2), "--empty");

    Crash.at(pipeline, Progress.Step.COUNT, 1, "adopt", "--from-table", old.table());
    pipeline.ok("load");

    pipeline.expect(table);
    pipeline.ok("verify", "--deep");
    pipeline.ok("rollback", "--process-time", Event.period(0));
    pipeline.expect(Map.of(0, first, 1, table.get(1)));
  }

  @Test
  @Tag("slow")
  void acidBecomesPartitionedWithItsLandingFolderAndItsFloor() {
    old.configure(TestPipeline.COLUMNS + "layout: acid\nretention: {table: 5h}");
    List<Event> events = old.land(0, Event.of(0, 6, 1, 9));
    old.ok("load");
    old.ok("expire");
    pipeline.configure(
        TestPipeline.COLUMNS + "stored-as: parquet\nlanding: " + old.path("landing"));

    Crash.at(pipeline, Progress.Step.COUNT, 1, "adopt", "--from-table", old.table());
    pipeline.ok("adopt", "--from-table", old.table());

    old.configure(TestPipeline.COLUMNS + "retention: {table: 0s}").ok("expire");
    pipeline.ok("adopt", "--from-table", old.table());
    assertThat(pipeline.ok("load").json().get("periods")).isEmpty();
    pipeline.expect(
        Map.of(0, events.stream().filter(event -> event.hour().equals("2017011123")).toList()));
    pipeline.ok("verify");
  }

  @Test
  void copyThatWouldCastOrOverwriteIsRefused() {
    HandMadeTable.create(old, "", "string", "'a'='b'");
    pipeline
        .run("adopt", "--from-table", old.table())
        .exits(2)
        .says("event_time is string there and timestamp here");
    pipeline.run("adopt", "--from-table", pipeline.table()).exits(2).says("another name");

    HandMadeTable.create(pipeline, "", "string", "'a'='b'");
    HandMadeTable.insert(pipeline, 0, Event.of(0, 1, 1));
    pipeline.run("adopt", "--from-table", old.table()).exits(2).says("could overwrite");
  }
}
