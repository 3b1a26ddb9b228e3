package restate.rows.convert;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.config.TableSettings;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.model.Grain;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.rows.RowReader;
import restate.testing.ReadTranscript;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

/** Both readers give times as a table of microseconds holds them, and count what that costs. */
class MicrosecondsTest {
  private static final String COLUMNS =
      """
      columns: {event_time: timestamp, t: timestamp, s: "struct<a:array<timestamp>>", n: int}
      source: {drop: [{field: n, equals: 0}]}
      """;
  private static final String RECORDS =
      """
      {"event_time": "2017-01-11T23:00:00.000000999Z", "t": "2017-01-11T23:00:00.123456Z", "n": 1}
      {"event_time": "2017-01-11T23:00:00Z", "t": "1960-01-01T00:00:00.999999999Z", "n": 1}
      {"event_time": "2017-01-11T23:00:00Z", "t": "2500-01-01T00:00:00.000001001Z", "n": 1}
      {"event_time": 1484175600000000001, "s": {"a": ["2017-01-11T01:00:00.1234567Z", null]}, "n": 1}
      {"event_time": "2017-01-11T23:00:00.000000001Z", "t": "1960-01-01T00:00:00.0000001Z", "n": "x"}
      {"event_time": "2017-01-11T23:00:00.000000001Z", "n": 0}
      """;

  @TempDir Path folder;

  @Test
  void timesAreTruncatedAndThoseOfRowsAreCounted() throws IOException {
    ReadTranscript read = read(COLUMNS + "stored-as: parquet");

    assertThat(read.values())
        .containsExactly(
            "['2017-01-11T23:00:00.123456Z',null,1]",
            "['1960-01-01T00:00:00.999999Z',null,1]",
            "['2500-01-01T00:00:00.000001Z',null,1]",
            "[null,{'a':['2017-01-11T01:00:00.123456Z',null]},1]");
    assertThat(read.items().get(0))
        .startsWith("row 1 2017-01-11T23:00:00Z [\"2017-01-11T23:00:00Z");
    assertThat(read.truncatedTimes()).isEqualTo(5);
    assertThat(read.fastRows()).isPositive();
  }

  @Test
  void otherTablesKeepNanoseconds() throws IOException {
    ReadTranscript read = read(COLUMNS);

    assertThat(read.values()).contains("['1960-01-01T00:00:00.999999999Z',null,1]");
    assertThat(read.truncatedTimes()).isZero();
  }

  @Test
  void int96HasNoDaysBetweenTheCalendars() {
    String days =
        Stream.of("04", "05", "14", "15")
            .map(day -> "2017-01-11T23:00:00Z\t1582-10-" + day + "T12:00:00Z\n")
            .collect(joining());
    Path file = TestFiles.write(folder.resolve("file"), days);
    new TestPipeline(folder).configure("columns: {event_time: timestamp, t: timestamp}");
    TableSettings settings = TestSettings.read(folder).table();
    List<Long> lines = new ArrayList<>();

    for (boolean microseconds : List.of(true, false)) {
      StorageLimits limits = StorageLimits.of(StorageFormat.PARQUET).withMicroseconds(microseconds);
      RowReader.read(
          InputFile.of(TestLocations.of(file).statExisting(), ReadHints.NONE),
          settings.readSpec(settings.columns()),
          new RowShape(settings.columns(), "event_time", Grain.HOUR, limits),
          rows -> rows.forEach(row -> lines.add(row.line())));
    }

    assertThat(lines).containsExactly(1L, 2L, 3L, 4L, 1L, 4L);
  }

  private ReadTranscript read(String yaml) throws IOException {
    return ReadTranscript.ofBothPaths(Files.writeString(folder.resolve("file"), RECORDS), yaml);
  }
}
