package restate.extension.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import restate.testing.CommandResult;
import restate.testing.TestPipeline;

/** A mirror that sets nothing, of change records in files that are named in local time. */
class MirrorOfChangesTest {
  private final TestPipeline east = TestPipeline.inMemory();
  private final TestPipeline west = TestPipeline.inMemory();

  @BeforeEach
  void loadThePrimary() {
    east.configure(
        """
        columns: {id: string, revision: int, event_time: timestamp}
        source: {zone: America/Los_Angeles}
        unique: {key: id, keep: last, by: revision}
        """);
    east.land("2017011200.txt", "a\t1\t2017-01-12 00:10:00\nb\t1\t2017-01-12 00:20:00\n");
    east.land("2017011201.txt", "a\t2\t2017-01-12 01:10:00\nc\t1\t2017-01-12 01:20:00\n");
    east.land("2017011202.txt", "c\t2\t2017-01-12 02:10:00\n");
    east.ok("load");
    west.configure("mirror: {of: " + east.path("state") + "}");
  }

  @Test
  void periodsAreInThePrimarysZone() {
    west.ok("load");

    // The newest period ended at 03:00 in Los Angeles, which is 11:00 in UTC.
    west.at("2017-01-12T11:30:00Z").ok("status", "--max-age", "1h");
    assertThat(west.json("wait", "--event-time", "2017011208").json().get("watermark").asText())
        .isEqualTo("2017-01-12T08:10:00Z");
  }

  @Test
  void catchingUpWritesEachPeriodOnce() {
    CommandResult load = west.ok("load");

    assertThat(load.each("periods", "outcome")).containsExactly("loaded", "loaded", "loaded");
    assertThat(load.each("periods", "rows")).containsExactly("1", "1", "1");
    west.ok("verify", "--deep");
  }
}
