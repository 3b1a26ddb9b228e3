package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.model.Grain;
import restate.testing.Event;

/** Seeded feeds, each with something that a plain chain ladder gets wrong. */
class ForecastTest {
  private static final double[] SHARES = {0.3, 0.25, 0.15, 0.1, 0.1, 0.05, 0.05};

  @TempDir Path folder;
  private final Random random = new Random(1);

  @Test
  void weekdaysAreLearnedInVolumeAndInDelay() {
    JsonNode score =
        new SimulatedFeed(folder, Grain.DAY, "1d", "")
            .loadTriangle(
                150,
                SHARES.length + 2,
                (day, lag) -> {
                  // Nothing is reported on two days of the week, and the third catches up.
                  int weekday = (day + lag) % 7;
                  double share =
                      weekday < 2
                          ? 0
                          : IntStream.rangeClosed(lag - (weekday == 2 ? 2 : 0), lag)
                              .mapToDouble(ForecastTest::share)
                              .sum();
                  return count((day % 7 < 2 ? 400 : 1_000) * share);
                })
            .backtest("--process-time", "20170301..20170531")
            .get("all");
    assertBeatsTheLadder(score, 0.25);
    assertThat(score.get("range_held").asDouble()).isBetween(0.85, 0.97);
  }

  @Test
  void erraticFirstLagIsNotMultipliedUpButARealSurgeIs() {
    double[] early = random.doubles(200, 0.05, 0.5).toArray();
    assertBeatsTheLadder(
        new SimulatedFeed(folder.resolve("steady"), Grain.DAY, "1d", "")
            .loadTriangle(
                120, 2, (day, lag) -> count(5_000 * (lag == 0 ? early[day] : 1 - early[day])))
            .backtest("--process-time", "20170301..20170425")
            .at("/lags/0/score"),
        0.15);

    JsonNode bursty =
        new SimulatedFeed(folder.resolve("bursty"), Grain.DAY, "1d", "")
            .loadTriangle(120, SHARES.length, (day, lag) -> count(20_000 * early[day] * share(lag)))
            .backtest("--process-time", "20170301..20170430")
            .get("all");
    assertBeatsTheLadder(bursty, 1.1);
  }

  @Test
  void outageAndItsBackfillDoNotBendLaterEstimates() {
    SimulatedFeed feed =
        new SimulatedFeed(folder)
            .loadTriangle(
                200,
                20,
                (hour, lag) -> {
                  int period = hour + lag;
                  double share =
                      period >= 100 && period < 112
                          ? 0
                          : IntStream.rangeClosed(period == 112 ? lag - 12 : lag, lag)
                              .mapToDouble(ForecastTest::share)
                              .sum();
                  return count(5_000 * share);
                });
    assertBeatsTheLadder(
        feed.backtest("--process-time", Event.period(120) + ".." + Event.period(180)).get("all"),
        0.25);
    assertThat(feed.curve().get(6)).isGreaterThan(0.995);
  }

  @Test
  void lastingChangeOfDelayIsFollowedWithinADay() {
    SimulatedFeed feed =
        new SimulatedFeed(folder)
            .loadTriangle(
                340,
                12,
                (hour, lag) ->
                    count(5_000 * share(hour < 300 ? lag : lag - 1) + (lag == 0 ? 500 : 0)));
    JsonNode score =
        feed.backtest("--process-time", Event.period(324) + ".." + Event.period(330)).get("all");
    assertBeatsTheLadder(score, 0.4);
  }

  @Test
  void lagsPastTheModelledOnesAreStillExpected() {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", "completeness: {horizon: 100h}")
            .loadTriangle(
                300, 71, (hour, lag) -> lag == 0 ? 500 : lag == 1 ? 300 : lag == 70 ? 200 : 0);
    assertThat(
            Stream.of(299, 298, 240, 220).map(index -> feed.hour(index).get("expected").asLong()))
        .containsOnly(1_000L);
    assertThat(feed.curve().get(60)).isCloseTo(0.8, within(1e-9));
  }

  /**
   * Every lag's count is far noisier than chance, and some rows are later than the table is old.
   */
  @Test
  void rangeHoldsNineTimesInTenOnYoungTables() {
    List<JsonNode> scores = new ArrayList<>();
    for (int table = 0; table < 20; table++) {
      double decay = random.nextDouble(1.25, 2.25);
      double noise = random.nextDouble(0.1, 0.4);
      double[] sizes = random.doubles(50, 800, 1_200).toArray();
      scores.add(
          new SimulatedFeed(folder.resolve("table" + table), Grain.DAY, "1d", "")
              .loadTriangle(
                  sizes.length,
                  31,
                  (day, lag) ->
                      count(
                          sizes[day]
                              / Math.pow(lag + 1, decay)
                              * Math.exp(noise * random.nextGaussian())))
              // These cut-offs have 13 to 19 days of history.
              .backtest("--process-time", "20170124..20170130")
              .get("all"));
    }

    PooledScore score = new PooledScore(scores);
    System.out.println("Young tables: " + score);
    assertThat(score.mean("/range_held")).as("%s", score).isBetween(0.85, 0.95);
    assertThat(score.mean("/range_score")).isLessThan(score.mean("/chain_ladder/range_score"));
  }

  private static void assertBeatsTheLadder(JsonNode score, double shareOfItsError) {
    assertThat(score.get("error").asDouble())
        .as("%s", score)
        .isLessThan(shareOfItsError * score.at("/chain_ladder/error").asDouble());
  }

  private static double share(int lag) {
    return lag < 0 || lag >= SHARES.length ? 0 : SHARES[lag];
  }

  private int count(double mean) {
    return (int) Math.max(0, Math.round(mean + Math.sqrt(mean) * random.nextGaussian()));
  }
}
