package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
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

/** Copies, mirrors and rebuilt ledgers of tables that have their own keys. */
@Tag("slow")
class OtherKeysIT {
  private static final String BY_DAY =
      "layout: files\nlocation: table\npartition-by: [{name: dt, type: date}, buffer_time_ms]\n";

  private final TestPipeline first = TestPipeline.create();
  private final TestPipeline second = TestPipeline.create();

  @Test
  void rowsMoveIntoFilesAndOutAgainWithACutoffInsideAPartition() {
    first.configure(TestPipeline.COLUMNS + "retention: {table: 5h}");
    List<Event> events = first.land(0, Event.of(0, 4, 1, 9));
    first.land(Event.period(1) + "-1.txt", "nanos\tk\t2017-01-12T00:00:00.123456789Z\t1\t1\n");
    first.ok("load");
    first.ok("expire");
    Map<Integer, List<Event>> kept =
        Map.of(
            0, events.stream().filter(event -> event.hour().equals("2017011123")).toList(),
            1,
                List.of(
                    new Event("nanos", "k", Instant.parse("2017-01-12T00:00:00.123456Z"), 1, 1)));
    String[] copy = {"adopt", "--from-table", first.table()};
    second.configure(BY_DAY + "landing: " + first.path("landing"));

    Crash.at(second, Progress.Step.COUNT, 1, copy);
    assertThat(second.run(copy).exits(0).out()).contains("Truncated to microseconds: 1 time");

    assertThat(second.ok(copy).json().get("periods")).isEmpty();
    second.expect(kept);
    second.ok("verify", "--deep");

    TestPipeline third =
        first.neighbour().configure("partition-by: [event_type, {name: h, time: yyyyMMddHH}]");
    third.ok("adopt", "--from-table", second.table());
    third.expect(kept);
    third.ok("verify");
  }

  @Test
  void mirrorHasItsOwnKeysAndFilesOutliveTheLedgerAndTheTable() {
    Map<Integer, List<Event>> table = new HashMap<>(Map.of(0, first.land(0, Event.of(0, 3, 1))));
    first.ok("load");
    second.configure("mirror: {of: " + first.path("state") + "}\n" + BY_DAY);
    second.ok("load");
    second.expect(table);
    second.ok("verify", "--deep");
    second.ok("mirror", "promote");
    second.configure(TestPipeline.COLUMNS + BY_DAY + "landing: " + first.path("landing"));

    second.backUpState();
    table.put(1, first.land(1, Event.of(1, 3, 2)));
    second.ok("load");
    second.restoreState();
    second.ok("adopt", "--take-over");
    TestFiles.delete(second.path("state"));
    second.ok("adopt");
    second.expect(table);

    second.query("DROP TABLE $T");
    second.ok("adopt", "--take-over");
    second.expect(table);

    assertThat(second.dataFiles()).hasSize(6);
    second.ok("verify", "--deep");
  }
}
