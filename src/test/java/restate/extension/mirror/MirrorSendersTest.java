package restate.extension.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.TestPipeline;

class MirrorSendersTest {
  private final TestPipeline east = TestPipeline.inMemory();
  private final TestPipeline west = TestPipeline.inMemory();

  @Test
  void missesTheSendersThatItsPrimaryMissesUntilThoseAreSkipped() {
    west.configure("mirror: {of: " + east.path("state") + "}");
    for (int index = 0; index < 14; index++) {
      List<Event> events = Event.of(index, 4, 1);
      east.land(Event.period(index) + "-ams.txt", Event.tsv(events.subList(0, 2)));
      if (index < 12) {
        east.land(Event.period(index) + "-lon.txt", Event.tsv(events.subList(2, 4)));
      }
    }
    east.ok("load");
    west.ok("load");
    assertThat(west.ok("completeness").each("missing_senders", "name")).containsExactly("lon");

    east.ok("skip", "--sender", "lon", "--reason", "closed");
    west.ok("load");
    assertThat(west.ok("completeness").each("missing_senders", "name")).isEmpty();
    assertThat(west.ok("load").json().get("run").isNull()).isTrue();
  }
}
