package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;
import static restate.extension.completeness.HeldHoursTest.MARKERS;
import static restate.extension.completeness.HeldHoursTest.late;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.archive.landing.LandingFile;
import restate.archive.landing.RefusedFiles;
import restate.ledger.Entry;
import restate.ledger.PresentSettings;
import restate.ledger.RefusedRows;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.storage.FileEntry;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** Which hours a refusal holds, and which it lets pass. */
class RefusedHoursTest {
  private static final String NO_TIME = "d\tk\tsoon\t1\t1\n";

  @TempDir Path folder;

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
  void recordThatAnExpressionRejectsHoldsItsHourAndTheReachOfItsPeriod() {
    String columns =
        TestPipeline.COLUMNS.replace(
            "}", ", twice: {type: bigint, sql: 'play_time_ms + play_time_ms'}}");
    TestPipeline pipeline = loaded(columns, "");
    pipeline.land(Event.period(18) + "-2.txt", "d\tk\t" + Event.start(4) + "\t1.5\t1\n");

    assertThat(unmarkedAfter(pipeline, "load")).containsExactly(4, 16, 17, 18);
  }

  @Test
  void refusalOutlastsTheLoadOfOtherFilesOfItsPeriod() {
    TestPipeline pipeline = loaded("");
    String period = Event.period(20);
    pipeline.land(period + "-2.txt", Event.tsv(Event.of(20, 1, 15)).replace("\n", ".5\n"));
    Path sound = pipeline.land(period + "-3.txt", Event.tsv(Event.of(20, 2, 3)));
    pipeline.land(period + "-4.txt", Event.tsv(Event.of(20, 3, 3)));
    pipeline.run("load").exits(3);

    pipeline.ok("load", sound.toString(), "--process-time", period);
    pipeline.run("wait", "--event-time", Event.period(5)).exits(6).says("was refused");

    TestFiles.write(pipeline.path("mended/" + period + "-4.txt"), Event.tsv(Event.of(20, 5, 3)));
    pipeline.ok("reprocess", "--process-time", period, "--from", "mended", "--missing", "keep");
    pipeline.run("wait", "--event-time", Event.period(5)).exits(6).says("was refused");

    pipeline.ok("skip", period + "-2.txt", "--reason", "test");
    assertThat(SimulatedFeed.withoutMarker(pipeline, 0, 20)).isEmpty();
  }

  @Test
  void fileThatCouldNotBeOpenedIsTriedAgainThoughItLooksTheSame() throws IOException {
    SimulatedFeed feed = feed();
    PresentSettings present = new PresentSettings(TestSettings.read(folder).table(), feed.ledger);
    PeriodId period = new PeriodId(Event.period(20));
    Path path = feed.pipeline.land("a.txt", Event.tsv(Event.of(20, 1, 15)));
    FileEntry seen = TestLocations.of(path).stat().orElseThrow();
    FileEntry listed =
        new FileEntry(seen.location(), false, seen.size(), seen.modified(), FileEntry.NO_MARK);
    List<LandingFile> files = List.of(LandingFile.given("a.txt", listed));
    ReadSpec spec = present.offlineReadSpec().orElseThrow();

    Path away = Files.move(path, folder.resolve("away"));
    RefusedRows unread = RefusedFiles.survey(present, spec, period, files, false);
    feed.ledger.append(new Entry.Refused(period, "", "", List.of(), unread));
    Files.move(away, path);

    assertThat(RefusedFiles.survey(present, spec, period, files, false))
        .extracting(RefusedRows::hours)
        .isEqualTo(List.of(new EventHour(Event.period(5))));
  }

  @Test
  void filesTooLargeToReadHoldTheHorizon() throws IOException {
    TestPipeline pipeline = loaded("");
    Path changed = pipeline.land(Event.period(15) + "-1.txt", Event.tsv(Event.of(15, 1, 12)));
    try (RandomAccessFile sparse = new RandomAccessFile(changed.toFile(), "rw")) {
      sparse.seek(4L << 30);
      sparse.write('\n');
    }

    assertThat(unmarkedAfter(pipeline, "load")).containsExactly(9, 10, 11, 12, 13, 14, 15);
  }

  @Test
  @Tag("slow")
  void fileOfNothingButBadRowsIsReadFarBeyondWhereTheLoadGaveUp() {
    TestPipeline pipeline = loaded("");
    String rows = Event.tsv(Event.of(20, 1, 3)).repeat(100_100) + Event.tsv(Event.of(20, 1, 15));
    pipeline.land(Event.period(20) + "-2.txt", rows.replace("\n", ".5\n"));

    assertThat(unmarkedAfter(pipeline, "load")).containsExactly(5, 17);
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
    SimulatedFeed feed = feed().load(0, 70, 100, 50).load(60, 61, late(55, 100));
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

  private SimulatedFeed feed() {
    return new SimulatedFeed(folder, Grain.HOUR, "1h", MARKERS);
  }

  /** Returns a table with 24 periods, whose rows are one and two hours late. */
  private static TestPipeline loaded(String yaml) {
    return loaded(TestPipeline.COLUMNS, yaml);
  }

  private static TestPipeline loaded(String columns, String yaml) {
    TestPipeline pipeline =
        TestPipeline.inMemory()
            .configure(columns + MARKERS.replace("ready", "ready, horizon: 6h") + yaml);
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
}
