package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Clock;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.app.InstalledExtensions;
import restate.app.InstalledTables;
import restate.command.Application;
import restate.extension.TableContext;
import restate.model.EventHour;
import restate.model.Grain;
import restate.testing.Event;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

class EstimateTest {
  @TempDir Path folder;

  @Test
  void steadyArrivalsGiveTheirCurveThoughTheFirstHoursLackTheirEarlyRows() {
    SimulatedFeed feed = new SimulatedFeed(folder).load(0, 30, SimulatedFeed.STEADY);

    assertThat(feed.curve()).doesNotContainKey(0).containsEntry(4, 1.0);
    assertThat(feed.curve().get(1)).isCloseTo(0.60, within(1e-9));
    assertThat(feed.hour(28).get("expected").asLong()).isEqualTo(1_000);
    assertThat(feed.hour(27).get("complete").asDouble()).isEqualTo(0.85);
    assertThat(feed.hour(-2).get("before_first_period").asBoolean()).isTrue();
    assertThat(feed.pipeline.run("completeness").out())
        .contains(
            "99% has arrived after 4 h; your watermark.delay is 2 h.",
            "60.0%  ############--------", "2017-01-13T02:59:59Z");
  }

  @Test
  void standardErrorOfThePlainLadderIsMacks() {
    SimulatedFeed feed = new SimulatedFeed(folder);
    // Twelve hours grow from 100 by 40 or 60, and the next has 100 so far.
    IntStream.rangeClosed(0, 13)
        .forEach(index -> feed.load(index, index + 1, 100, index % 2 == 0 ? 40 : 60));

    // Variance 12/11 * 100 * (1 + 1/12) = 118.2, around the 50 to come; log-normal, t about 1.78.
    TableContext context =
        new Application(TestSettings.read(folder), InstalledExtensions.ALL, InstalledTables.all())
            .tableContext(Clock.systemUTC(), (step, subject) -> {});
    assertThat(
            new Estimator(Arrivals.asOf(context, Optional.empty()))
                .plainForecast(Grain.HOUR.index(Event.start(12))))
        .isEqualTo(new ChainLadder.Forecast(150, 133, 172));
  }

  @Test
  void thereIsNoGuessWithoutADozenHoursOrRowsOrNearAGap() {
    SimulatedFeed feed = new SimulatedFeed(folder).load(0, 12, SimulatedFeed.STEADY);
    assertThat(feed.curve()).isEmpty();
    assertUnknown(feed.hour(10), "little-history");

    feed.load(12, 20, SimulatedFeed.STEADY).load(21, 30, SimulatedFeed.STEADY).load(30, 31, 0, 250);

    assertThat(feed.hour(15).get("complete").asDouble()).as("out of its reach").isEqualTo(1);
    assertUnknown(feed.hour(16), "gap");
    assertUnknown(feed.hour(20), "gap");
    assertUnknown(feed.hour(29), "no-rows");
    assertThat(feed.hour(21).get("complete").asDouble()).isEqualTo(1);
    assertThat(feed.curve().get(1)).as("not bent by the gap").isCloseTo(0.60, within(0.005));
  }

  @Test
  void periodsLongerThanTheGrainGiveCountsAndNoEstimate() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    IntStream.range(0, 24 * 20)
        .mapToObj(Event::period)
        .forEach(hour -> SimulatedFeed.add(periods, hour.substring(0, 8), hour, 7));
    SimulatedFeed feed = new SimulatedFeed(folder, Grain.HOUR, "1d", "").load(periods);

    assertThat(feed.hour(24 * 20 - 1).get("rows").asLong()).isEqualTo(7);
    assertUnknown(feed.hour(24 * 20 - 1), "long-periods");
  }

  @Test
  void rowsPastTheHorizonCountAndAreNotExpected() {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", "completeness: {horizon: 2h}")
            .load(0, 30, SimulatedFeed.STEADY);

    assertThat(feed.curve()).containsOnlyKeys(1, 2);
    assertThat(feed.hour(28).get("expected").asLong()).isEqualTo(850);
    assertThat(feed.hour(20).get("expected").asLong()).isEqualTo(1_000);
    assertThat(feed.pipeline.run("completeness").out()).contains("raise completeness.horizon");
  }

  @Test
  void answerAsOfAPeriodIsThatOfALedgerThatEndsThereInWhateverOrder(@TempDir Path other) {
    SimulatedFeed whole =
        new SimulatedFeed(folder).load(20, 40, 900, 100).load(0, 20, SimulatedFeed.STEADY);
    SimulatedFeed part = new SimulatedFeed(other).load(0, 20, SimulatedFeed.STEADY);

    JsonNode then = whole.pipeline.ok("completeness", "--as-of", Event.period(19)).json();

    Stream.of("curve", "hours", "watermark")
        .forEach(
            name ->
                assertThat(then.get(name))
                    .isEqualTo(part.pipeline.ok("completeness").json().get(name)));
    assertThat(whole.pipeline.ok("completeness", "--as-of", Event.period(-1)).json().get("hours"))
        .isEmpty();
  }

  @Test
  void hourThatIsPartlyCollectedIsComparedAtItsOwnAge() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    for (int quarter = 0; quarter < 4 * 20 + 1; quarter++) {
      String period = Event.period(quarter / 4) + List.of("00", "15", "30", "45").get(quarter % 4);
      SimulatedFeed.add(periods, period, Event.period(quarter / 4), 200);
      SimulatedFeed.add(periods, period, Event.period(quarter / 4 - 1), 50);
    }
    SimulatedFeed feed = new SimulatedFeed(folder, Grain.HOUR, "15m", "").load(periods);

    assertThat(feed.curve().get(0)).isCloseTo(0.8, within(1e-9));
    assertThat(feed.hour(20).get("complete").asDouble()).isEqualTo(0.2);
    assertThat(feed.hour(19).get("complete").asDouble()).isEqualTo(0.85);
  }

  @Test
  void lagsAreInUtcAndMayBeNegativeAndWrongClocksAreNoRecentHour() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    for (int index = 0; index < 30; index++) {
      SimulatedFeed.add(periods, Event.period(index + 9), Event.period(index + 1), 100);
      SimulatedFeed.add(periods, Event.period(index + 9), Event.period(index), 300);
      SimulatedFeed.add(periods, Event.period(index + 9), "2099010100", 1);
    }
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", "source: {zone: Asia/Tokyo}").load(periods);

    assertThat(feed.curve()).containsEntry(-1, 0.25).containsEntry(0, 1.0);
    assertThat(feed.pipeline.ok("completeness").each("hours", "event_hour"))
        .endsWith(Event.period(30));
    assertThat(feed.hour(30).get("expected").asLong()).isEqualTo(400);
  }

  @Test
  void summerTimeDoesNotShiftDailyPeriodsByALag() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    Function<LocalDate, String> name = day -> day.toString().replace("-", "");
    LocalDate.of(2017, 10, 1)
        .datesUntil(LocalDate.of(2017, 11, 4))
        .forEach(
            day -> {
              SimulatedFeed.add(periods, name.apply(day), name.apply(day), 60);
              SimulatedFeed.add(periods, name.apply(day), name.apply(day.minusDays(1)), 40);
            });
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.DAY, "1d", "source: {period: 1d, zone: Europe/London}")
            .load(periods);

    assertThat(feed.hour("20171103").get("complete").asDouble()).isEqualTo(0.6);
  }

  @Test
  void emptyLedgerAnswersWithNothing() {
    TestPipeline pipeline = new TestPipeline(folder);

    assertThat(pipeline.ok("completeness").json().get("watermark").isNull()).isTrue();
    assertThat(pipeline.run("completeness").exits(0).out()).contains("restate load");
    assertThat(pipeline.run("completeness", "--backtest").exits(0).out())
        .contains("Nothing to test");
  }

  private static void assertUnknown(JsonNode hour, String why) {
    assertThat(hour.get("unknown").asText()).isEqualTo(why);
    assertThat(Stream.of("expected", "low", "high", "complete").map(hour::get))
        .allMatch(JsonNode::isNull);
  }
}
