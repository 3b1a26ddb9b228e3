package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.model.EventHour;
import restate.model.Grain;
import restate.testing.Event;
import restate.testing.TestFiles;

class LowVolumeTest {
  @TempDir Path folder;

  @Test
  void hourWhoseProducerWasDownLooksCompleteAndCanBeHeld() {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", "metrics: {prometheus: restate.prom}")
            .loadTriangle(
                120,
                3,
                (hour, lag) ->
                    (hour == 110 ? 10 : hour == 111 ? 0 : hour % 24 < 6 ? 20 : 400) / (lag + 1));
    assertThat(feed.hour(110).get("complete").asDouble()).isEqualTo(1);
    assertThat(feed.hour(110).get("usual").asLong()).isEqualTo(733);
    assertThat(
            feed.pipeline
                .ok("completeness")
                .json()
                .get("hours")
                .valueStream()
                .filter(hour -> hour.get("low_volume").asBoolean())
                .map(hour -> hour.get("event_hour").asText()))
        .as("not the quiet nights")
        .containsExactly(Event.period(110), Event.period(111));

    assertThat(feed.blocks(110, "--complete", "0.99")).isEmpty();
    assertThat(feed.blocks(110, "--complete", "0.99", "--hold-low-volume"))
        .containsExactly("low-volume");
    assertThat(feed.blocks(111, "--hold-low-volume")).containsExactly("low-volume");
    assertThat(feed.blocks(109, "--hold-low-volume")).isEmpty();

    feed.pipeline.ok("load");
    String table = "table=\"default." + feed.pipeline.table() + "\"";
    assertThat(TestFiles.read(feed.pipeline.path("restate.prom")).lines())
        .contains(
            "restate_low_volume{" + table + "} 2.0",
            "restate_hour_usual_rows{lag=\"9\"," + table + "} 733.0",
            "restate_hour_low_volume{lag=\"9\"," + table + "} 1.0");
  }

  @Test
  void quietWeekendIsUsualOnceThreeHaveBeenSeen() {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.DAY, "1d", "")
            .loadTriangle(37, 2, (day, lag) -> day % 7 < 2 ? 20 : 500);
    assertThat(feed.hour("20170216").get("usual").asLong()).isEqualTo(40);
    assertThat(feed.hour("20170216").get("low_volume").asBoolean()).isFalse();
  }

  @Test
  void markersCanGoByTheEstimateAndAnOldLowHourGetsOneWhenItsRowsCome() {
    SimulatedFeed feed =
        new SimulatedFeed(
                folder,
                Grain.HOUR,
                "1h",
                "completeness: {markers: ready, complete: 0.9, hold-low-volume: true}")
            .loadTriangle(
                200, 4, (hour, lag) -> hour == 30 ? 5 : new int[] {600, 250, 100, 50}[lag]);
    feed.pipeline.ok("load");
    assertThat(
            IntStream.range(0, 200)
                .filter(
                    hour ->
                        !Files.exists(
                            feed.pipeline.path("ready/" + Event.period(hour) + "/_SUCCESS"))))
        .containsExactly(30, 198, 199);

    feed.pipeline.ok("load");
    assertThat(feed.pipeline.path("ready/" + Event.period(30))).doesNotExist();
    Map<String, SortedMap<EventHour, Long>> late = new TreeMap<>();
    SimulatedFeed.add(late, Event.period(200), Event.period(30), 980);
    feed.load(late).pipeline.ok("load");
    assertThat(feed.pipeline.path("ready/" + Event.period(30) + "/_SUCCESS")).exists();
  }
}
