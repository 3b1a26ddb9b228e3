package restate.table.hive.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.TestPipeline;

/** The statement that gives a day with many rows an INSERT of its own. */
class BusyDayIT {
  private static final String SUMS =
      "SELECT event_day, count(*) AS n, sum(play_time_ms) AS ms FROM $T GROUP BY event_day ORDER BY event_day";

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void loadsEachDayAndLocksTheWholeTable() {
    loadAndReprocess("hour");
  }

  @Test
  @Tag("slow")
  void doesTheSameWithDailyPartitions() {
    loadAndReprocess("day");
  }

  private void loadAndReprocess(String grain) {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "replace: overwrite\nhive: {settings: {hive.txn.ext.locking.enabled: 'true'}}\ngrain: "
            + grain);
    List<Event> busy = Event.of(0, 250_000, 1, 2);
    List<Event> quiet = Event.of(0, 3, 0);
    pipeline.land(0, Event.both(busy, quiet));
    pipeline.ok("load");
    pipeline.land(0, Event.both(Event.withOtherValues(busy), quiet));
    List<String> plan =
        pipeline.ok("reprocess", "--process-time", "2017011200", "--dry-run").texts("sql");
    pipeline.ok("reprocess", "--process-time", "2017011200");

    assertThat(pipeline.query(SUMS).toString())
        .isEqualTo(
            "[{\"event_day\":\"11\",\"n\":250000,\"ms\":"
                + sum(Event.withOtherValues(busy))
                + "},{\"event_day\":\"12\",\"n\":3,\"ms\":"
                + sum(quiet)
                + "}]");
    assertThat(pipeline.rowCountStatistic()).isEqualTo(250_003);
    pipeline.ok("verify");

    pipeline.query(statement(plan, "CREATE TEMPORARY").replace("TEMPORARY ", ""));
    assertThat(pipeline.query("EXPLAIN LOCKS " + statement(plan, "FROM ")).toString())
        .contains("default." + pipeline.table() + " -> EXCLUSIVE");
  }

  private static String statement(List<String> plan, String start) {
    return plan.stream().filter(sql -> sql.startsWith(start)).findFirst().orElseThrow();
  }

  private static long sum(List<Event> events) {
    return events.stream().mapToLong(Event::play).sum();
  }
}
