package restate.archive.landing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CommandResult;
import restate.testing.TestPipeline;

class WhichFilesCountTest {
  @TempDir Path folder;

  @Test
  void unfinishedHiddenAndIgnoredNamesArePassedOver() {
    TestPipeline pipeline = new TestPipeline(folder).configure("source: {ignore: ['*.md5']}");
    Stream.of(
            ".2017011200",
            "_2017011200",
            "_tmp/2017011200",
            "2017011200._COPYING_",
            "2017011200.tmp",
            "2017011200.part",
            "2017011200.crdownload",
            "+tmp/2017011200",
            "2017011200.TMP",
            "2017011200.inprogress.5d1c",
            "2017011200.in-progress",
            "2017011200_$folder$",
            "a/2017011200.md5",
            "a/2017011200-1.txt",
            "20170112001.txt")
        .forEach(name -> pipeline.land(name, ""));

    CommandResult status = pipeline.ok("status");

    assertThat(status.each("files", "file"))
        .containsExactly("a/2017011200-1.txt", "20170112001.txt");
    assertThat(status.each("files", "state")).containsExactly("new", "unmatched");
  }

  @Test
  void patternFindsThePeriodAnywhereInThePath() {
    TestPipeline pipeline =
        new TestPipeline(folder).configure("source: {file-pattern: 'dt=(?<period>[0-9/-]+)/.*'}");
    pipeline.land("dt=2017-01-12/03/part-0", "");

    assertThat(pipeline.ok("status").each("files", "process_time")).containsExactly("2017011203");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "period: 15m, file-pattern: '(?<year>..)(?<month>.)(?<day>..)(?<hour>.)(?<minute>..)' | 17112359 | 201701120345",
        "period: 1d, file-pattern: '(?<year>..)-(?<month>\\w+)-(?<day>.)-(?<hour>.)' | 99-june-2-3 | 19990602",
        "file-pattern: '(?<epoch>.*)' | 1484190000 | 2017011203",
        "file-pattern: '(?<epoch>.*)', zone: Asia/Tokyo | 1484190000999 | 2017011212",
        "file-pattern: '(?<epoch>.*)', zone: Asia/Tokyo, name-zone: Europe/Berlin | 1484190000 | 2017011204",
      })
  void patternMayGiveThePartsOfATime(String keys, String name, String period) {
    TestPipeline pipeline = new TestPipeline(folder).configure("source: {" + keys + "}");
    pipeline.land(name, "");

    assertThat(pipeline.ok("status").each("files", "process_time")).containsExactly(period);
  }

  @Test
  void patternMustHaveTheGroupsThatThePeriodNeeds() {
    new TestPipeline(folder)
        .configure("source: {file-pattern: '(?<year>.)(?<month>.)(?<day>.)'}")
        .run("status")
        .exits(2)
        .says("a group named hour");
  }

  @Test
  void fileIsPendingUntilItHasSettled() throws IOException {
    TestPipeline pipeline = new TestPipeline(folder).configure("source: {settle: 5m}");
    Files.setLastModifiedTime(
        pipeline.land("2017011200-1.txt", ""),
        FileTime.from(Instant.parse("2017-01-12T01:00:00Z")));

    assertThat(pipeline.at("2017-01-12T01:04:59Z").ok("load").each("pending", "reason"))
        .containsExactly("it has not been unchanged for 5m");
    assertThat(pipeline.at("2017-01-12T01:05:00Z").ok("status").each("files", "state"))
        .containsExactly("new");
  }

  @Test
  void fileIsPendingUntilItsMarkerIsThere() {
    TestPipeline pipeline =
        new TestPipeline(folder).configure("source: {ready-marker: '{period}.done'}");
    Stream.of("2017011200-1.txt", "2017011200.done", "2017011201-1.txt")
        .forEach(name -> pipeline.land(name, ""));

    assertThat(pipeline.ok("status").each("files", "state")).containsExactly("new", "pending");
  }

  @Test
  void skipEndsARefusalForThoseBytesOnly() {
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.land("2017023110-1.txt", "one");
    pipeline.run("load").exits(3).says("no such date");

    pipeline.ok("skip", "2017023110-1.txt", "--reason", "the collector's clock");
    pipeline.ok("load");

    pipeline.land("2017023110-1.txt", "other bytes");
    pipeline.run("load").exits(3);
  }
}
