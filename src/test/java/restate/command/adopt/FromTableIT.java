package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestPipeline;

class FromTableIT {
  private final TestPipeline old = TestPipeline.create();
  private final TestPipeline site = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @Test
  void partitionedBecomesAcidWithoutItsFilesThoughTheCopyIsInterrupted() {
    table.putAll(
        Map.of(0, old.land(0, Event.of(0, 6, 1, 2)), 1, old.land(1, Event.of(1, 6, 2, 9))));
    old.ok("load");
    site.configure("layout: acid");
    assertThat(site.ok("adopt", "--from-table", old.table(), "--dry-run").each("periods", "rows"))
        .containsExactly("6", "6");
    assertThat(site.query("SHOW TABLES LIKE '$T'")).isEmpty();

    Crash.at(site, Progress.Step.COUNT, 1, "adopt", "--from-table", old.table());
    table.put(2, site.land(2, Event.of(2, 3, 3)));
    site.ok("load");

    site.expect(table);
    assertThat(site.ok("status").each("periods", "rows")).containsExactly("6", "6", "3");
    table.put(1, site.land(1, Event.of(1, 7, 4)));
    site.ok("reprocess", "--process-time", Event.period(1));
    assertThat(site.ok("adopt", "--from-table", old.table()).texts("warnings"))
        .singleElement()
        .asString()
        .contains("other counts", "2017011201");
    site.expect(table);
    site.ok("verify");
  }

  @Test
  @Tag("slow")
  void acidBecomesPartitionedWithItsLandingFolderAndItsFloor() {
    old.configure(TestPipeline.COLUMNS + "layout: acid\nretention: {table: 5h}");
    List<Event> events = old.land(0, Event.of(0, 6, 1, 9));
    old.ok("load");
    old.ok("expire");
    site.configure(TestPipeline.COLUMNS + "stored-as: parquet\nlanding: " + old.path("landing"));

    Crash.at(site, Progress.Step.COUNT, 1, "adopt", "--from-table", old.table());
    site.ok("adopt", "--from-table", old.table());

    old.configure(TestPipeline.COLUMNS + "retention: {table: 0s}").ok("expire");
    site.ok("adopt", "--from-table", old.table());
    assertThat(site.ok("load").json().get("periods")).isEmpty();
    site.expect(
        Map.of(0, events.stream().filter(event -> event.hour().equals("2017011123")).toList()));
    site.ok("verify");
  }

  @Test
  void copyThatWouldCastOrOverwriteIsRefused() {
    HandMadeTable.create(old, "", "string", "'a'='b'");
    site.run("adopt", "--from-table", old.table())
        .exits(2)
        .says("event_time is string there and timestamp here");
    site.run("adopt", "--from-table", site.table()).exits(2).says("another name");

    HandMadeTable.create(site, "", "string", "'a'='b'");
    HandMadeTable.insert(site, 0, Event.of(0, 1, 1));
    site.run("adopt", "--from-table", old.table()).exits(2).says("could overwrite");
  }
}
