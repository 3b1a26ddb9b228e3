package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.ledger.Entry;
import restate.ledger.Findings;
import restate.ledger.RunStamp;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.testing.Event;

/** What holds an hour when no key is set. */
class WaitDefaultsTest {
  private static final long[] HALF_SIX_HOURS_LATE = {100, 0, 0, 0, 0, 100};

  @TempDir Path folder;

  @Test
  void hourThatIsHalfThereIsHeldUnlessADelayOrAShareIsChosen(@TempDir Path other) {
    SimulatedFeed feed = feed("1h", "").load(0, 60, HALF_SIX_HOURS_LATE);

    assertThat(feed.blocks(53)).isEmpty();
    assertThat(feed.blocks(55)).containsExactly("incomplete");
    assertThat(feed.blocks(55, "--complete", "0.4")).isEmpty();
    assertThat(feed.unmarked(0, 56)).containsExactly(54, 55);
    assertThat(
            new SimulatedFeed(other, Grain.HOUR, "1h", "watermark: {delay: 2h}")
                .load(0, 60, HALF_SIX_HOURS_LATE)
                .blocks(55))
        .isEmpty();

    feed.load(60, 300, HALF_SIX_HOURS_LATE);
    assertThat(feed.unmarked(0, 294)).as("after a long run").isEmpty();
  }

  @Test
  void pendingFileHoldsOnlyTheHoursThatWaitForItsPeriod() {
    SimulatedFeed feed = feed("1h", ", complete: 0.9").load(0, 60, SimulatedFeed.STEADY);
    feed.ledger.append(new Entry.Pending(List.of(new PeriodId(Event.period(50)))));

    assertThat(IntStream.range(40, 56).filter(hour -> feed.blocks(hour).contains("pending")))
        .containsExactly(47, 48, 49, 50);
    assertThat(feed.unmarked(40, 56)).as("once the file is gone").isEmpty();
  }

  @Test
  void waitTakesItsShareFromTheConfiguration() {
    SimulatedFeed feed = feed("1h", ", complete: 0.4").load(0, 60, HALF_SIX_HOURS_LATE);

    assertThat(feed.blocks(58)).isEmpty();
    assertThat(feed.blocks(58, "--complete", "0.6")).containsExactly("incomplete");
  }

  @Test
  void youngTableGoesByTheLatenessOfItsPeriods() {
    SimulatedFeed feed = feed("1h", "").load(0, 8, HALF_SIX_HOURS_LATE);

    assertThat(feed.unmarked(-1, 4)).containsExactly(2, 3);
    assertThat(feed.blocks(3)).containsExactly("incomplete");
  }

  @Test
  void rowsThatComeLaterThanTheTableIsOldAreExpected() {
    long[] late = new long[20];
    late[0] = 100;
    late[19] = 100;
    SimulatedFeed feed = feed("1h", "").load(0, 16, late);
    assertThat(feed.blocks(1)).containsExactly("incomplete");

    feed.load(16, 30, late);
    assertThat(feed.blocks(1)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 9, 300})
  void promptFeedIsNeverHeldBeyondTheWatermark(int mostRows) {
    Random random = new Random(1);
    int[] rows = random.ints(200, 0, mostRows + 1).toArray();
    IntBinaryOperator prompt = (hour, lag) -> lag == 0 ? 0 : rows[3 * hour + lag];
    SimulatedFeed feed = feed("1h", "");
    for (int periods = 5; periods <= 35; periods += 5) {
      feed.loadTriangle(periods - 5, periods, 4, prompt);
      assertThat(feed.unmarked(0, periods - 4)).as("with %d periods", periods).isEmpty();
    }
  }

  @Test
  void rowsThatUsuallyComeAfterTheHorizonAreExpectedUnlessOneIsChosen(@TempDir Path other) {
    long[] late = new long[72];
    late[0] = 60;
    late[71] = 40;
    SimulatedFeed feed = feed("1h", "").load(0, 200, late);

    assertThat(feed.blocks(127)).isEmpty();
    assertThat(feed.blocks(128)).containsExactly("incomplete");
    assertThat(
            new SimulatedFeed(other, Grain.HOUR, "1h", "completeness: {horizon: 48h}")
                .load(0, 200, late)
                .blocks(128))
        .isEmpty();
  }

  @Test
  void hoursThatLackTheRowsOfEarlierPeriodsAreHeldUntilThoseAreAccountedFor() {
    SimulatedFeed feed = feed("1h", "").load(0, 9, SimulatedFeed.STEADY);

    assertThat(feed.unmarked(-4, 2)).containsExactly(-4, -3, -2);
    assertThat(feed.blocks(-2)).containsExactly("before-feed");
    assertThat(feed.blocks(-900, "--allow-gaps")).containsExactly("before-feed");
    feed.pipeline
        .run("wait", "--event-time", Event.period(-2))
        .says("begins at " + Event.period(-1), "--empty");

    feed.load(-3, 0);
    assertThat(feed.unmarked(-4, 2)).containsExactly(-4);
  }

  @Test
  void historyThatCameInTheFirstPeriodPasses() {
    long[] history = new long[900];
    Arrays.fill(history, 0, 100, 1000);
    history[899] = 1;
    SimulatedFeed feed = feed("1h", "").load(0, 1, history).load(1, 9, SimulatedFeed.STEADY);

    assertThat(feed.unmarked(-101, 2)).containsExactly(-101);
    assertThat(feed.blocks(-900)).containsExactly("before-feed");
  }

  @Test
  void dailyPeriodHoldsOnlyTheHoursThatTheNextDayAddsTo() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    for (int hour = -30; hour < 24 * 4; hour++) {
      for (int lag : List.of(0, 30)) {
        if (hour + lag >= 0 && hour + lag < 24 * 4) {
          SimulatedFeed.add(
              periods, Event.period(hour + lag).substring(0, 8), Event.period(hour), 100);
        }
      }
    }

    assertThat(feed("1d", "").load(periods).unmarked(-2, 68)).containsExactly(-2, -1, 66, 67);
  }

  @Test
  void findingHoldsItsHoursAndShowsInStatusUntilItsPeriodIsReplaced() {
    SimulatedFeed feed = feed("1h", "").load(0, 9, 20);
    Findings.Finding finding =
        new Findings.Finding(
            "count",
            new PeriodId(Event.period(3)),
            List.of(new EventHour(Event.period(2))),
            false,
            1,
            "restate mend");
    feed.ledger.append(
        new Findings.Found(new RunStamp(2, "verify", Instant.EPOCH, "me", null), List.of(finding)));

    assertThat(feed.unmarked(0, 5)).containsExactly(2);
    feed.pipeline
        .run("wait", "--event-time", Event.period(2))
        .exits(6)
        .says("To mend: restate mend");
    assertThat(feed.pipeline.ok("status").each("differences", "process_time"))
        .containsExactly(Event.period(3));
    assertThat(feed.pipeline.ok("status").texts("next")).contains("restate mend");

    assertThat(feed.pipeline.run("status").out())
        .contains("verify failed for period " + Event.period(3));

    feed.load(3, 4, 20);
    assertThat(feed.unmarked(0, 5)).isEmpty();
    assertThat(feed.pipeline.ok("status").each("differences", "check")).isEmpty();
  }

  private SimulatedFeed feed(String period, String keys) {
    return new SimulatedFeed(
        folder, Grain.HOUR, period, "completeness: {markers: ready" + keys + "}");
  }
}
