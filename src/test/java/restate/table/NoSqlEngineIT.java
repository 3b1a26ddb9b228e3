package restate.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.Event;
import restate.testing.TestPipeline;

/** What needs SQL is refused on a table that has no SQL engine, before anything changes. */
class NoSqlEngineIT {
  private final TestPipeline pipeline = TestPipeline.inMemory();

  @ParameterizedTest
  @ValueSource(
      strings = {"view: by_time", "rollups: {r: {window: fixed 1h, measures: {n: count(*)}}}"})
  void loadIsRefusedUntilTheFeatureLeavesTheConfiguration(String feature) {
    List<Event> events = pipeline.land(0, Event.of(0, 3, 1));

    pipeline.configure(TestPipeline.COLUMNS + feature).run("load").exits(2).says("needs Hive");
    assertThat(pipeline.tableExists()).isFalse();

    pipeline.configure(TestPipeline.COLUMNS).ok("load");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  void queryIsRefused() {
    pipeline.memory().refuseQueries();

    pipeline.run("query", "SELECT 1").exits(2).says("query needs Hive");
  }
}
