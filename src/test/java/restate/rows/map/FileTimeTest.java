package restate.rows.map;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;

class FileTimeTest {
  private static final String COLUMNS = "event_time: {type: timestamp, from: $file}, s: string";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "2024030510-7.csv|period: 1h|2024-03-05T10:00:00Z",
        "2024030510-7.csv|name-zone: Europe/Berlin|2024-03-05T09:00:00Z",
        "2024030510-20240305-100405123.csv|time-format: yyyyMMdd-HHmmss|2024-03-05T10:04:05Z",
        "2024030510-at-2024-03-05_11h04.csv|time-format: \"yyyy-MM-dd_HH'h'mm\", zone: CET|2024-03-05T10:04:00Z",
      })
  void timeIsFoundInThePathOrIsThatOfThePeriod(String name, String keys, String time) {
    CheckRunner checker = new CheckRunner(folder, COLUMNS).source(keys).named("landing/" + name);

    assertThat(checker.rows("s\nnorth\n")).containsExactly("[`" + time + "`,`north`]");
    assertThat(checker.rows("{\"s\":\"south\"}\n")).containsExactly("[`" + time + "`,`south`]");
  }

  @ParameterizedTest
  @CsvSource({
    "2024030510-1.csv, has no time",
    "2024030510-2024-03-04_2024-03-05.csv, several times"
  })
  void pathWithoutExactlyOneTimeGivesRejects(String name, String reason) {
    new CheckRunner(folder, COLUMNS)
        .source("time-format: yyyy-MM-dd")
        .named("landing/" + name)
        .check("s\nnorth\n")
        .exits(3)
        .says(reason);
  }

  @Test
  void textColumnNeedsAFormatForTheWholePath() {
    CheckRunner checker =
        new CheckRunner(folder, "event_time: {type: string, from: $file}, s: string, n: int")
            .source("time-format: \"yyyyMMddHH'-1.txt'\"")
            .inPeriod("2024030510");

    assertThat(checker.rows("s,n\nnorth,1\n")).containsExactly("[`2024-03-05 10:00:00`,`north`,1]");
  }
}
