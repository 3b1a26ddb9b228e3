package restate.archive.landing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.model.EventHour;
import restate.testing.Event;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** None of these loads has a period to load, so none needs Hive. */
class StrayFilesTest {
  private static final String ROWS = Event.tsv(Event.of(0, 4, 1));
  private static final String NAME = Event.period(0) + "-1.txt";

  @TempDir Path folder;

  @Test
  void misnamedRowsAreRefusedUntilTheyAreIgnoredOrSkipped() {
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.land("retry-" + NAME, ROWS);
    assertThat(pipeline.ok("status").each("files", "state")).containsExactly("refused");
    pipeline
        .run("load")
        .exits(3)
        .says("retry-" + NAME + " holds rows of this table", "restate skip");
    pipeline.run("load", "--process-time", Event.period(5)).exits(3);
    Path named = pipeline.land(NAME, "");
    assertThat(pipeline.json("check", "landing").exits(3).each("files", "refusal").get(1))
        .contains("holds rows");
    TestFiles.delete(named);
    assertThat(strays())
        .singleElement()
        .extracting(Entry.Strays.Stray::hours)
        .isEqualTo(List.of(new EventHour(Event.period(-1))));

    pipeline.configure(TestPipeline.COLUMNS + "source: {ignore: ['retry-*']}").ok("load");
    assertThat(strays()).isEmpty();
    pipeline.configure(TestPipeline.COLUMNS).run("load").exits(3);
    pipeline.ok("skip", "retry-" + NAME, "--reason", "a test");
    assertThat(strays()).isEmpty();
    pipeline.ok("load");
  }

  @Test
  void filesWithoutRowsAreIgnoredInSilenceAndReadOnce() {
    TestPipeline pipeline = new TestPipeline(folder);
    List<Path> files =
        List.of(
            pipeline.land("README.txt", "Video events.\nOne file for each hour.\n"),
            pipeline.land("clicks.json", "{\"url\": \"/\", \"at\": \"2017-01-12T00:00:00Z\"}\n"),
            pipeline.land("empty", ""),
            TestFiles.write(
                pipeline.path("landing/logo.png"), new byte[] {-119, 'P', 'N', 'G', 0, -1}),
            pipeline.land("upload.tmp", "half a"));
    files.forEach(file -> age(file, 48));
    assertThat(pipeline.ok("load").err()).isEmpty();
    long entries = TestLedgers.open(TestLocations.of(folder.resolve("state"))).length();
    pipeline.ok("load");
    assertThat(TestLedgers.open(TestLocations.of(folder.resolve("state"))).length())
        .isEqualTo(entries)
        .isPositive();

    pipeline
        .configure("columns: {url: string, event_time: {type: timestamp, from: at}}")
        .run("load")
        .exits(3)
        .says("clicks.json");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%s.tmp", "%s._COPYING_", ".%s.part", "a/.%s.inprogress.5d1c"})
  void temporaryFileIsRefusedAfterSixHoursUnlessItHasATwin(String form) {
    TestPipeline pipeline =
        new TestPipeline(folder).configure(TestPipeline.COLUMNS + "source: {ready-marker: done}");
    String name = form.replace("%s", NAME);
    Path file = pipeline.land(name, ROWS + "device-1\tPLAY");
    age(file, 5);
    pipeline.ok("load");
    age(file, 7);
    pipeline.run("load").exits(3).says(name + " holds rows", "rename it to");
    pipeline.ok("load", "--process-time", Event.period(1));
    TestFiles.write(file.resolveSibling(NAME + ".gz"), SampleFiles.compressed("gzip", ROWS));
    pipeline.ok("load");
    assertThat(strays()).isEmpty();
  }

  @Test
  void temporaryFileThatBreaksOffBeforeItsFirstRowHoldsTheHoursOfItsName() {
    TestPipeline pipeline = new TestPipeline(folder);
    byte[] whole = SampleFiles.compressed("gzip", ROWS);
    age(
        TestFiles.write(
            pipeline.path("landing/" + NAME + ".gz.tmp"), Arrays.copyOf(whole, whole.length - 20)),
        7);
    pipeline.run("load").exits(3).says(NAME + ".gz.tmp");
    for (int hour : List.of(-1, 0)) {
      assertThat(
              pipeline
                  .json("wait", "--event-time", Event.period(hour))
                  .each("blocked_by", "reason"))
          .contains("refused");
    }
  }

  @Test
  void strayThatHasChangedStaysOnRecordThroughAnotherCommand() {
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.land("events.txt", ROWS);
    pipeline.land("other.txt", ROWS + "\n");
    pipeline.run("load").exits(3);
    pipeline.land("events.txt", ROWS + ROWS);
    pipeline.ok("skip", "other.txt", "--reason", "a test");
    assertThat(strays()).map(stray -> stray.file().name()).containsExactly("events.txt");
  }

  @Test
  void statusAnswersWithoutTheMaskKey() {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .configure("columns: {id: {type: string, mask: hmac}, event_time: timestamp}");
    pipeline.land("notes.txt", "a\t2017-01-11T23:00:00Z\n");
    assertThat(pipeline.ok("status").each("files", "state")).containsExactly("unmatched");
  }

  @Test
  void logThatIsYetToBeRotatedIsLeftAlone() {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .configure(
                TestPipeline.COLUMNS
                    + "source: {ready-marker: done, file-pattern: 'access.log-(?<period>\\d+).*'}");
    pipeline.land("access.log-2017011200.gz", "");
    Path live = pipeline.land("access.log", ROWS);
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("landing/access.log-2017011200.gz"));
    TestLedgers.commit(
        TestLedgers.open(TestLocations.of(folder.resolve("state"))),
        List.of(
            TestLedgers.change(
                0, 1, new FileFingerprint("access.log-2017011200.gz", "0", 1, 1), 5)));
    pipeline.ok("load");
    age(live, 7);
    pipeline.run("load").exits(3).says("access.log holds rows");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void fileThatAWriterNeverClosesIsRefusedInTheEnd() throws IOException {
    TestPipeline pipeline = new TestPipeline(folder);
    Path file = pipeline.land(NAME, ROWS);
    try (OutputStream writer = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
      assertThat(pipeline.ok("load").each("pending", "file")).containsExactly(NAME);
      age(file, 7);
      pipeline.run("load").exits(3).says("has kept it open");
    }
  }

  @Test
  void unfinishedLastLineIsPendingForTwoSeconds() throws IOException {
    TestPipeline pipeline = new TestPipeline(folder);
    FileTime written = FileTime.from(Instant.parse("2017-01-12T01:00:00Z"));
    Files.setLastModifiedTime(pipeline.land(NAME, ROWS.strip()), written);
    Files.setLastModifiedTime(pipeline.land(NAME + "2", ROWS), written);
    Files.setLastModifiedTime(
        TestFiles.write(
            pipeline.path("landing/" + NAME + "3"), SampleFiles.compressed("gzip", ROWS)),
        written);
    assertThat(pipeline.at("2017-01-12T01:00:01Z").ok("status").each("files", "state"))
        .containsExactly("pending", "new", "new");
    assertThat(pipeline.at("2017-01-12T01:00:02Z").ok("status").each("files", "state"))
        .containsOnly("new");
  }

  private List<Entry.Strays.Stray> strays() {
    return TestLedgers.open(TestLocations.of(folder.resolve("state"))).files().strays();
  }

  private static void age(Path file, int hours) {
    TestFiles.unchecked(
        () ->
            Files.setLastModifiedTime(
                file, FileTime.from(Instant.now().minus(Duration.ofHours(hours)))));
  }

  @Test
  void rowsCountThoughOnlyAPeriodCouldTellTheZoneOfTheirTimes() {
    TestPipeline pipeline =
        new TestPipeline(folder).configure("columns: {event_time: timestamp, user_tz: string}");
    pipeline.land("retry.csv", "event_time,user_tz\n2017-01-12 00:10:00,Asia/Tokyo\n");

    pipeline.run("load").exits(3).says("retry.csv holds rows of this table");
  }
}
