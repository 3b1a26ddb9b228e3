package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.Event;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A period may fail once its rows are staged, among those of periods that go on. */
class FailedPeriodIT {
  private static final String FAILING = Event.period(1);

  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @MethodSource("restate.testing.RouteAndLayout#tested")
  void periodWhoseKeysCannotBeStoredStaysOutOfTheTable(RouteAndLayout way) {
    pipeline.configure(way.configuration() + "unique: {key: [device_id, event_time], within: 2h}");
    List<Event> before = pipeline.land(0, Event.of(0, 3, 1));
    List<Event> failing = pipeline.land(1, Event.of(1, 4, 1, 2));
    List<Event> after = pipeline.land(2, Event.of(2, 5, 2));
    Path keys = pipeline.path("state/keys/" + FAILING);
    TestFiles.write(keys, "a file where the folder belongs");

    pipeline.run("load").exits(4).says(FAILING);

    pipeline.expect(Map.of(0, before, 2, after));
    assertThat(pipeline.dataFiles()).noneMatch(file -> file.toString().contains("/" + FAILING));
    TestFiles.delete(keys);
    pipeline.ok("load");
    pipeline.expect(Map.of(0, before, 1, failing, 2, after));
  }
}
