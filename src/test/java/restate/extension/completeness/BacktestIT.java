package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.EventHour;
import restate.testing.Event;
import restate.testing.TestLedgers;

/** Replays a month of arrivals, which takes too long for a unit test. */
@Tag("slow")
class BacktestIT {
  @TempDir Path folder;

  /** Two thousand rows or so an hour, by the time of day, each late by its own chance. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void backtestOfSimulatedArrivalsIsCloseAndItsRangeHoldsNineTimesInTen(int seed) {
    Random random = new Random(seed);
    double[] curve = {0.60, 0.80, 0.90, 0.95, 0.97, 0.985, 0.995, 1};
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    for (int hour = -curve.length; hour < 720; hour++) {
      long[] rows = new long[curve.length];
      random
          .doubles((long) (2_000 + 800 * Math.sin(hour * Math.PI / 12)))
          .forEach(draw -> rows[-Arrays.binarySearch(curve, draw) - 1]++);
      for (int lag = Math.max(1, -hour); lag <= curve.length && hour + lag < 720; lag++) {
        SimulatedFeed.add(periods, Event.period(hour + lag), Event.period(hour), rows[lag - 1]);
      }
    }

    JsonNode result =
        new SimulatedFeed(folder)
            .load(periods)
            .pipeline
            .ok("completeness", "--backtest")
            .json()
            .get("backtest");

    System.out.println(
        "Seed " + seed + ": " + result.get("lags").get(0) + ", all " + result.get("all"));
    assertThat(result.at("/lags/0/lag").asInt()).isEqualTo(1);
    assertThat(result.at("/lags/0/score/error").asDouble()).isLessThan(0.03);
    assertThat(result.at("/lags/0/score/raw_error").asDouble()).isCloseTo(0.40, within(0.01));
    assertThat(result.findParents("chain_ladder").stream().map(score -> score.get("range_held")))
        .hasSize(6)
        .allSatisfy(held -> assertThat(held.asDouble()).isBetween(0.85, 0.98));
    assertThat(result.at("/all/range_held").asDouble()).isBetween(0.85, 0.95);
    // One lag's range may hold too often, as it borrows errors from the lags beside it. The score
    // shows that it does not do so by being wide.
    assertThat(result.findParents("chain_ladder"))
        .allSatisfy(
            score ->
                assertThat(score.get("range_score").asDouble())
                    .isLessThan(1.1 * score.at("/chain_ladder/range_score").asDouble()));
  }

  @Test
  void rangeAlsoHoldsWhenEachPeriodsCatchVariesByItself() {
    Random random = new Random(1);
    SimulatedFeed feed = new SimulatedFeed(folder);
    TestLedgers.commit(
        feed.ledger,
        IntStream.range(0, 720)
            .mapToObj(
                index ->
                    feed.change(
                        index,
                        LongStream.rangeClosed(1, 24)
                            .map(
                                lag ->
                                    Math.round(
                                        9_000
                                            * Math.pow((double) lag, -2.2)
                                            * random.nextGaussian(1, 0.05)))
                            .toArray()))
            .toList());

    JsonNode result = feed.pipeline.ok("completeness", "--backtest").json().get("backtest");

    System.out.println(
        "Uneven collection: " + result.get("lags").get(0) + ", all " + result.get("all"));
    assertThat(result.findParents("chain_ladder").stream().map(score -> score.get("range_held")))
        .hasSize(6)
        .allSatisfy(held -> assertThat(held.asDouble()).isBetween(0.85, 0.98));
    assertThat(result.at("/all/range_held").asDouble()).isBetween(0.85, 0.95);
  }

  @Test
  void backtestSeesNothingPastItsCutOff() {
    SimulatedFeed feed = new SimulatedFeed(folder).load(0, 20, 500).load(20, 30, 500, 500);

    JsonNode score =
        feed.pipeline
            .ok("completeness", "--backtest", "--process-time", Event.period(19))
            .json()
            .at("/backtest/lags/0/score");

    assertThat(score.get("error").asDouble()).isEqualTo(0.5);
    assertThat(score.get("range_held").asDouble()).isZero();
  }
}
