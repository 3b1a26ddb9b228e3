package restate.input.fastpath;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.app.InstalledExtensions;
import restate.config.CommandLineOverrides;
import restate.config.Configuration;
import restate.config.TableSettings;
import restate.error.Refusal;
import restate.input.InputFile;
import restate.input.ReadHints;
import restate.input.Reject;
import restate.input.RowReader;
import restate.input.RowSink;
import restate.model.Grain;
import restate.model.PackedRows;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.testing.MessyFiles;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** The lane must find just what the general reader finds. More: {@code -Dcases=5000}. */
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
          "encoding: windows-1252");

  @TempDir Path folder;

  /** Everything that a reader gave, in order. */
  private static final class Transcript implements RowSink {
    final List<Object> items = new ArrayList<>();
    long plain;

    @Override
    public void row(long line, Instant eventTime, @Nullable Object[] values) {
      items.add(List.of(line, eventTime, Arrays.asList(values)));
    }

    @Override
    public void rows(long firstLine, PackedRows rows, int first, int count) {
      plain += count;
      RowSink.super.rows(firstLine, rows, first, count);
    }

    @Override
    public void reject(Reject reject) {
      items.add(reject);
    }
  }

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

      Transcript quick = read(file, yaml, true);

      assertThat(quick.items).as("seed %d", seed).isEqualTo(read(file, yaml, false).items);
      plain += quick.plain;
      all += quick.items.size();
    }
    assertThat(plain).isGreaterThan(all / 3);
  }

  @Test
  void plainLineInsideQuotesIsNoRow() {
    String row = "x,2017-01-11T21:01:43Z\n";
    String file = row + "\"first\n" + row + "last\",\" 2017-01-11T21:01:43Z\t\"\n" + row;

    Transcript found =
        read(file.getBytes(UTF_8), "columns: {s: string, event_time: timestamp}", true);

    assertThat(found.plain).isEqualTo(2);
    assertThat(found.items).hasSize(3).element(1).asString().contains("first\n" + row + "last");
  }

  private Transcript read(byte[] bytes, String yaml, boolean lane) {
    new TestPipeline(folder).configure(yaml);
    Optional<String> none = Optional.empty();
    TableSettings settings =
        new Configuration(
                new CommandLineOverrides(none, none, none, none, none, none, none, none),
                Map.of(),
                folder,
                InstalledExtensions.ALL.settings())
            .table();
    Transcript transcript = new Transcript();
    try {
      RowReader.read(
          new InputFile(
              "file",
              TestLocations.of(TestFiles.write(folder.resolve("file"), bytes)),
              bytes.length,
              ReadHints.NONE,
              at -> {}),
          settings.readSpec(settings.columns()),
          new RowShape(settings.columns(), "event_time", Grain.HOUR, StorageLimits.of(null)),
          transcript,
          lane);
    } catch (Refusal refusal) {
      transcript.items.add(refusal.getMessage());
    }
    return transcript;
  }
}
