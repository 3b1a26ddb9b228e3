package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.EventHour;
import restate.model.Grain;
import restate.testing.Event;
import restate.testing.TestFiles;

class LowVolumeTest {
  @TempDir Path folder;

  @Test
  void hourWhoseProducerWasDownLooksCompleteAndIsHeld() {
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

    assertThat(feed.blocks(110)).containsExactly("low-volume");
    feed.pipeline
        .run("wait", "--event-time", Event.period(110))
        .exits(6)
        .says("--no-hold-low-volume");
    assertThat(feed.blocks(110, "--no-hold-low-volume")).isEmpty();
    assertThat(feed.blocks(110, "--complete", "0.99", "--no-hold-low-volume")).isEmpty();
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
        new SimulatedFeed(folder, Grain.HOUR, "1h", "completeness: {markers: ready, complete: 0.9}")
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

  @Test
  void configurationLetsALowHourPassAndTheFlagOverridesIt() {
    SimulatedFeed feed =
        new SimulatedFeed(
                folder, Grain.HOUR, "1h", "completeness: {markers: ready, hold-low-volume: false}")
            .loadTriangle(60, 1, (hour, lag) -> hour == 50 ? 0 : 200);

    assertThat(feed.blocks(50)).isEmpty();
    assertThat(feed.unmarked(0, 55)).isEmpty();
    assertThat(feed.blocks(50, "--hold-low-volume")).containsExactly("low-volume");
  }

  @Test
  void firstNightAndFirstWeekendAreReleasedByTheSecond() {
    IntBinaryOperator office = (hour, lag) -> hour / 24 % 7 >= 5 || hour % 24 >= 16 ? 10 : 1000;
    SimulatedFeed feed = marked("1h").loadTriangle(0, 48, 1, office);
    assertThat(feed.unmarked(0, 44)).isEmpty();

    feed.loadTriangle(48, 170, 1, office);
    assertThat(feed.unmarked(0, 160)).as("so far it could be an outage").contains(130);

    feed.loadTriangle(170, 700, 1, office);
    assertThat(feed.unmarked(0, 690)).isEmpty();
    assertThat(feed.blocks(130)).isEmpty();
  }

  @Test
  void gentleEveningOfTheFirstDayIsNoOutage() {
    SimulatedFeed feed =
        marked("1h")
            .loadTriangle(
                24, 1, (hour, lag) -> (int) (1000 * Math.pow(0.6, Math.max(hour - 13, 0))));

    assertThat(feed.unmarked(0, 20)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"sparse", "small", "uneven", "bursts", "daily rhythm"})
  void ordinaryFeedHasNoHourHeld(String kind) {
    Random random = new Random(1);
    int[] sizes =
        IntStream.range(0, 400)
            .map(
                hour ->
                    switch (kind) {
                      case "sparse" -> random.nextInt(5) == 0 ? 1 + random.nextInt(3) : 0;
                      case "small" ->
                          (int) random.ints(200, 0, 25).filter(draw -> draw == 0).count();
                      case "uneven" -> (int) (60 * Math.exp(random.nextGaussian()));
                      case "bursts" -> random.nextInt(4) == 0 ? 0 : 300;
                      default ->
                          (int)
                              (520
                                  + 500 * Math.cos(hour * Math.PI / 12)
                                  + 4 * random.nextGaussian());
                    })
            .toArray();

    assertThat(marked("1h").loadTriangle(400, 1, (hour, lag) -> sizes[hour]).unmarked(0, 380))
        .isEmpty();
  }

  @Test
  void outageOfManyHoursIsHeldWhole() {
    SimulatedFeed feed =
        marked("1h").loadTriangle(400, 1, (hour, lag) -> hour >= 300 && hour < 340 ? 3 : 200);

    assertThat(feed.unmarked(0, 390))
        .containsExactlyElementsOf(IntStream.range(300, 340).boxed().toList());
  }

  @Test
  void dailyPeriodsHoldAnOutageAndNothingElse() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    for (int hour = 0; hour < 24 * 6; hour++) {
      String day = Event.period(hour).substring(0, 8);
      SimulatedFeed.add(
          periods, day, Event.period(hour), hour == 110 ? 2 : hour % 24 < 6 ? 20 : 400);
    }

    assertThat(marked("1d").load(periods).unmarked(0, 117)).containsExactly(110);
  }

  @Test
  void hourThatTheNewestPeriodLeftShortWaitsForTheNextPeriod() {
    SimulatedFeed feed = marked("1h").loadTriangle(60, 5, cutShort(59, 1000));

    assertThat(feed.blocks(55)).containsExactly("low-volume");
    feed.pipeline
        .run("wait", "--event-time", Event.period(55))
        .exits(6)
        .says("about 80 rows fewer than usual")
        .says("--no-hold-low-volume");
    assertThat(feed.unmarked(0, 56)).containsExactly(55);
    assertThat(feed.blocks(55, "--no-hold-low-volume")).isEmpty();
    assertThat(feed.blocks(55, "--complete", "0.9")).isEmpty();

    assertThat(feed.loadTriangle(60, 61, 5, cutShort(59, 1000)).blocks(55)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"60, 1000, 'watermark: {delay: 2h}'", "60, 50, ''", "12, 1000, ''"})
  void shortPeriodHoldsNothingWithAChosenDelayOrFewRowsOrLittleHistory(
      int periods, int size, String yaml) {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", yaml)
            .loadTriangle(periods, 5, cutShort(periods - 1, size));

    assertThat(feed.blocks(periods - 5)).isEmpty();
  }

  @Test
  void feedThatEndsWithItsLateRowsIsNotTakenForCutShort() {
    IntBinaryOperator whole = cutShort(-1, 1000);
    SimulatedFeed feed =
        marked("1h")
            .loadTriangle(60, 5, (hour, lag) -> hour > 57 ? 0 : whole.applyAsInt(hour, lag));

    assertThat(feed.blocks(55, "--complete", "0.95")).isEmpty();
  }

  /** A tenth of each hour comes at the last lag, and one period has a fifth of its rows. */
  private static IntBinaryOperator cutShort(int period, int size) {
    int[] tenths = {4, 2, 2, 1, 1};
    return (hour, lag) -> size * tenths[lag] / (hour + lag == period ? 50 : 10);
  }

  private SimulatedFeed marked(String period) {
    return new SimulatedFeed(folder, Grain.HOUR, period, "completeness: {markers: ready}");
  }
}
