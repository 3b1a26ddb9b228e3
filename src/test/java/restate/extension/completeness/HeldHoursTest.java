package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.ledger.Entry;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.testing.Event;
import restate.testing.TestLedgers;

/** Which hours a gap, a pending file or a change in progress holds, and which it lets pass. */
class HeldHoursTest {
  static final String MARKERS = "completeness: {markers: ready}\nwatermark: {delay: 1h}\n";

  @TempDir Path folder;

  @Test
  void gapHoldsTheHoursThatItsRowsUsuallyReach() {
    SimulatedFeed feed =
        feed("").load(0, 60, SimulatedFeed.STEADY).load(61, 70, SimulatedFeed.STEADY);

    assertThat(feed.unmarked(0, 66)).containsExactly(56, 57, 58, 59, 60);
    assertThat(feed.blocks(56)).containsExactly("gap");
    assertThat(feed.blocks(55, "--complete", "0.99")).isEmpty();
    assertThat(feed.blocks(56, "--allow-gaps")).isEmpty();
    assertThat(feed.blocks(56, "--allow-gaps", "--complete", "0.5")).containsExactly("no-estimate");

    feed.load(60, 61, SimulatedFeed.STEADY);
    assertThat(feed.unmarked(0, 66)).isEmpty();
  }

  @Test
  void oneBacklogDoesNotLengthenTheReachOfAGapAndASecondDoes() {
    SimulatedFeed feed = feed("").load(0, 60, 100).load(61, 70, 100).load(40, 41, late(20, 100));
    assertThat(feed.unmarked(0, 66)).containsExactly(59, 60);

    feed.load(41, 42, late(6, 100));
    assertThat(feed.unmarked(0, 66)).containsExactly(54, 55, 56, 57, 58, 59, 60);
  }

  @Test
  void thinTailHoldsOnlyAReaderWhoAsksForEveryRow() {
    long[] rows = late(30, 1);
    rows[0] = 10_000;
    SimulatedFeed feed = feed("").load(0, 60, rows).load(61, 70, rows);

    assertThat(feed.blocks(30)).isEmpty();
    assertThat(feed.blocks(30, "--complete", "1")).contains("gap");
  }

  @Test
  void gapReachesBeyondTheDefaultHorizonIfMuchOfTheFeedDoes() {
    SimulatedFeed feed = feed("").load(0, 100, late(70, 50)).load(101, 110, late(70, 50));

    assertThat(feed.blocks(29)).doesNotContain("gap");
    assertThat(feed.blocks(30)).contains("gap");
  }

  @Test
  void gapHoldsLaterHoursIfMuchOfTheFeedIsDatedAheadOfItsPeriod() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    for (int index = 0; index < 70; index++) {
      SimulatedFeed.add(periods, Event.period(index), Event.period(index - 1), 800);
      SimulatedFeed.add(periods, Event.period(index), Event.period(index + 2), 200);
      SimulatedFeed.add(periods, Event.period(index), Event.period(index + 5), 1);
    }
    periods.remove(Event.period(50));
    SimulatedFeed feed = feed("").load(periods);

    assertThat(IntStream.of(48, 49, 52, 53).filter(hour -> feed.blocks(hour).contains("gap")))
        .containsExactly(49, 52);
  }

  @Test
  void gapIsNotOfferedForEmptyingWhileItHasAFile() {
    SimulatedFeed feed = feed("").load(0, 30, 100).load(32, 40, 100);
    String[] wait = {"wait", "--event-time", Event.period(30)};
    feed.pipeline.run(wait).exits(6).says("--empty");

    feed.ledger.append(new Entry.Refused(new PeriodId(Event.period(31)), "", ""));

    assertThat(feed.pipeline.json(wait).each("blocked_by", "message"))
        .anyMatch(message -> message.contains("has not been loaded"))
        .noneMatch(message -> message.contains("--empty"));
  }

  @Test
  void pendingFileHoldsTheHoursThatTheWatermarkPassedOnlyWithItsPeriod() {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", "watermark: {delay: 6h}\n").load(0, 40, 100);
    feed.ledger.append(new Entry.Pending(List.of(new PeriodId(Event.period(39)))));

    assertThat(feed.blocks(30)).isEmpty();
    assertThat(feed.blocks(31)).containsExactly("pending");
  }

  @Test
  void gapInAYoungTableHoldsItsWholeHorizon() {
    assertThat(feed("").load(0, 8, 100).load(9, 11, 100).blocks(0)).containsExactly("gap");
  }

  @Test
  void gapOfADayHoldsThatDayAndTheHoursBeforeItThatWereLate() {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    IntStream.range(0, 24 * 20)
        .filter(hour -> (hour + 2) / 24 != 15)
        .forEach(
            hour ->
                SimulatedFeed.add(
                    periods, Event.period(hour + 2).substring(0, 8), Event.period(hour), 7));
    SimulatedFeed feed = new SimulatedFeed(folder, Grain.HOUR, "1d", MARKERS).load(periods);

    assertThat(IntStream.of(-3, -2, 23, 24).filter(hour -> !feed.blocks(24 * 15 + hour).isEmpty()))
        .containsExactly(-2, 23);
  }

  @Test
  void unfinishedChangeHoldsItsReachAndItsOwnHours() {
    SimulatedFeed feed = feed("").load(0, 80, 100, 50).load(80, 81, late(70, 100));

    feed.ledger.append(TestLedgers.intent(9, List.of(feed.change(80, late(20, 5)))));

    assertThat(IntStream.of(10, 11, 60, 77, 78).filter(h -> feed.blocks(h).contains("unfinished")))
        .containsExactly(10, 60, 78);
  }

  private SimulatedFeed feed(String yaml) {
    return new SimulatedFeed(folder, Grain.HOUR, "1h", MARKERS + yaml);
  }

  /** Returns a period's rows by lag: 100 that are on time, and these at that lag. */
  static long[] late(int lag, long rows) {
    long[] byLag = new long[lag];
    byLag[0] = 100;
    byLag[lag - 1] = rows;
    return byLag;
  }
}
