package restate.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.storage.Json;
import restate.testing.MessyFiles;
import restate.testing.ReadTranscript;
import restate.testing.TestFiles;

/** The fast path must find just what the general reader finds. More: {@code -Dcases=5000}. */
class CsvFastScannerTest {
  private static final List<String> SETTINGS =
      List.of(
          "",
          "quotes: true",
          "quotes: false",
          "zone: America/New_York",
          "decimal-mark: comma",
          "decimal-mark: point",
          "null-marker: '1'",
          "extra-columns: ignore",
          "header: true",
          "time-format: epoch-millis",
          "escapes: backslash",
          "escapes: backslash, quotes: true",
          "drop: [{field: b, equals: true}]",
          "encoding: windows-1252");

  @TempDir Path folder;

  @Test
  void givesTheSameRowsAndRejectsInTheSameOrder() {
    long plain = 0;
    long all = 0;
    for (int seed = 0; seed < Integer.getInteger("cases", 44); seed++) {
      Random random = new Random(seed);
      String delimiter = List.of("\t", ",", "|", ";").get(random.nextInt(4));
      // Every tenth file spans several blocks.
      byte[] file =
          new MessyFiles(random).file(seed % 10 == 0 ? 4_000 : 150, delimiter, seed % 3 == 0);
      String columns =
          MessyFiles.COLUMNS.replace(
              "event_time: timestamp", "event_time: " + (seed % 4 == 0 ? "string" : "timestamp"));
      String yaml = columns + "source: {" + SETTINGS.get(seed % SETTINGS.size()) + "}";

      ReadTranscript found =
          ReadTranscript.ofBothPaths(TestFiles.write(folder.resolve("seed-" + seed), file), yaml);
      plain += found.fastRows();
      all += found.items().size();
    }
    assertThat(plain).isGreaterThan(all / 3);
  }

  @Test
  void plainLineInsideQuotesIsNoRow() {
    String row = "x,2017-01-11T21:01:43Z\n";
    String file = row + "\"first\n" + row + "last\",\" 2017-01-11T21:01:43Z\t\"\n" + row;

    ReadTranscript found = read(file);
    assertThat(found.fastRows()).isEqualTo(2);
    assertThat(found.rows()).isEqualTo(3);
    assertThat(found.items().get(1)).contains("first\\n" + row.strip() + "\\nlast");
  }

  @Test
  void doubledQuotesStayOnTheFastPath() {
    String time = ",2017-01-11T21:01:43Z\n";
    ReadTranscript found = read("s,event_time\n" + ("\"\"\"a\"\",\"\"\"" + time).repeat(20_000));
    assertThat(found.fastRows()).isEqualTo(20_000);
    assertThat(found.items().get(0)).contains(Json.text("\"a\",\""));
  }

  private ReadTranscript read(String text) {
    return ReadTranscript.ofBothPaths(
        TestFiles.write(folder.resolve("file"), text),
        "columns: {s: string, event_time: timestamp}");
  }
}
