package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.ledger.Entry;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestPipeline;

/** Which hours a gap, a refusal or a change in progress holds, and which it lets pass. */
class HeldHoursTest {
  private static final String MARKERS = "completeness: {markers: ready}\nwatermark: {delay: 1h}\n";
  private static final String NO_TIME = "d\tk\tsoon\t1\t1\n";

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
  void refusedPeriodHoldsTheHoursOfItsRecordsHoweverOld() {
    TestPipeline pipeline = loaded("");
    String badNumber = Event.tsv(Event.of(24, 1, 10)).replace("\n", ".5\n");
    String newField = Event.tsv(Event.of(24, 1, 12)).replace("\n", "\tmore\n");
    pipeline.land(
        Event.period(24) + "-1.txt", badNumber + Event.tsv(Event.of(24, 9, 22, 6)) + newField);
    pipeline.land(Event.period(24) + "-2.txt", Event.tsv(Event.of(24, 2, 19)));

    assertThat(unmarkedAfter(pipeline, "load")).containsExactly(2, 5, 12, 14, 18);
    pipeline.run("wait", "--event-time", Event.period(2)).exits(6).says("was refused");
    pipeline.ok("wait", "--event-time", Event.period(3));

    List<Path> entries = TestFiles.files(pipeline.path("state/ledger"));
    pipeline.run("load").exits(3);
    assertThat(TestFiles.files(pipeline.path("state/ledger"))).isEqualTo(entries);

    TestFiles.write(
        pipeline.path("named.txt"), Event.tsv(Event.of(24, 1, 8)).replace("\n", ".5\n"));
    assertThat(unmarkedAfter(pipeline, "load", "named.txt", "--process-time", Event.period(24)))
        .containsExactly(2, 5, 12, 14, 16, 18);
  }

  @Test
  void recordsThatCannotBeReadHoldTheReachOfTheirPeriod() {
    TestPipeline pipeline = loaded("");
    // The load gives up before the last row of this file.
    pipeline.land(
        Event.period(10) + "-2.txt", NO_TIME.repeat(1_100) + Event.tsv(Event.of(10, 1, 9)));
    cutShort(pipeline, Event.period(14) + "-2.txt.gz");
    Path abandoned = cutShort(pipeline, Event.period(19) + "-2.txt.gz.tmp");
    TestFiles.unchecked(() -> Files.setLastModifiedTime(abandoned, FileTime.fromMillis(0)));

    assertThat(unmarkedAfter(pipeline, "load"))
        .containsExactly(1, 8, 9, 10, 12, 13, 14, 17, 18, 19);
  }

  @Test
  @Tag("slow")
  void fileOfTooManyHoursToListHoldsAllBetweenItsEnds() {
    TestPipeline pipeline = loaded("source: {max-event-hours: 5}");
    int[] everyOther = IntStream.range(0, 1_200).map(at -> 8 + 2 * at).toArray();
    pipeline.land(Event.period(20) + "-2.txt", Event.tsv(Event.of(20, 1_200, everyOther)));

    assertThat(unmarkedAfter(pipeline, "load")).isEqualTo(IntStream.range(0, 13).boxed().toList());
  }

  @Test
  @Tag("slow")
  void correctionAlsoHoldsTheHoursOfTheRowsThatItWouldReplace() {
    TestPipeline pipeline = loaded("");
    pipeline.land(Event.period(10) + "-1.txt", Event.tsv(Event.of(10, 9, 7)));
    assertThat(unmarkedAfter(pipeline, "load")).containsExactly(3, 8, 9);

    pipeline.land(Event.period(17) + "-1.txt", Event.tsv(Event.of(17, 9, 4)) + NO_TIME);
    assertThat(unmarkedAfter(pipeline, "reprocess", "--process-time", Event.period(17)))
        .containsExactly(3, 8, 9, 13, 15, 16, 17);
  }

  @Test
  void refusalOfAnEarlierReleaseHoldsItsHorizonUntilTheNextLoad() {
    SimulatedFeed feed = feed("").load(0, 70, 100, 50).load(60, 61, late(55, 100));
    feed.ledger.append(new Entry.Refused(new PeriodId(Event.period(60)), "", ""));
    assertThat(IntStream.of(5, 11, 12, 60, 61).filter(hour -> !feed.blocks(hour).isEmpty()))
        .containsExactly(5, 12, 60);

    feed.pipeline.land(Event.period(60) + "-1.txt", NO_TIME);
    assertThat(unmarkedAfter(feed.pipeline, "load")).containsExactly(5);
  }

  @Test
  @Tag("slow")
  void mirrorHoldsTheHoursOfAFileThatItsPrimaryRefused() {
    TestPipeline primary = loaded("");
    primary.land(Event.period(20) + "-2.txt", Event.tsv(Event.of(20, 3, 15)) + NO_TIME);
    primary.run("load").exits(3);
    TestPipeline mirror =
        TestPipeline.inMemory().configure("mirror: {of: " + primary.path("state") + "}");

    mirror.ok("load");

    mirror.run("wait", "--event-time", Event.period(5)).exits(6).says("a refused file has rows");
    mirror.ok("wait", "--event-time", Event.period(6));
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

  /** Returns a table with 24 periods, whose rows are one and two hours late. */
  private static TestPipeline loaded(String yaml) {
    TestPipeline pipeline =
        TestPipeline.inMemory()
            .configure(
                TestPipeline.COLUMNS + MARKERS.replace("ready", "ready, horizon: 6h") + yaml);
    IntStream.range(0, 24).forEach(index -> pipeline.land(index, Event.of(index, 4, 1, 2)));
    pipeline.ok("load");
    return pipeline;
  }

  /** Lands a gzip file that ends after its header. */
  @CanIgnoreReturnValue
  private static Path cutShort(TestPipeline pipeline, String name) {
    byte[] header = HexFormat.of().parseHex("1f8b0800000000000003");
    return TestFiles.unchecked(() -> Files.write(pipeline.land(name, ""), header));
  }

  private static List<Integer> unmarkedAfter(TestPipeline pipeline, String... refusedCommand) {
    pipeline.run(refusedCommand).exits(3);
    return SimulatedFeed.withoutMarker(pipeline, 0, 20);
  }

  /** Returns a period's rows by lag: 100 that are on time, and these at that lag. */
  private static long[] late(int lag, long rows) {
    long[] byLag = new long[lag];
    byLag[0] = 100;
    byLag[lag - 1] = rows;
    return byLag;
  }
}
