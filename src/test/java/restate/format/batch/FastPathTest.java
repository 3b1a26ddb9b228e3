package restate.format.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.rows.convert.RandomFiles;
import restate.rows.convert.RandomTables;
import restate.rows.convert.RandomTextFiles;
import restate.testing.ReadTranscript;
import restate.testing.TestFiles;

/**
 * In every format, and under any mapping, the fast path must give the rows, rejects and warnings
 * that the general reader gives. More: {@code -Dcases=5000}.
 */
class FastPathTest {
  private static final int TABLES_PER_FILE = 20;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"json", "csv", "parquet", "orc", "avro"})
  void givesWhatTheGeneralReaderGives(String format) throws IOException {
    long fast = 0;
    long all = 0;
    for (int seed = 0; seed < Integer.getInteger("cases", 60) / TABLES_PER_FILE; seed++) {
      Random random = new Random(seed);

      Path file = folder.resolve("seed-" + seed);
      TestFiles.write(file, RandomFiles.of(format, random, file));
      for (int table = 0; table < TABLES_PER_FILE; table++) {
        try {
          ReadTranscript found = ReadTranscript.ofBothPaths(file, new RandomTables(random).yaml());
          fast += found.fastRows();
          all += found.rows();
        } catch (Failure e) {
          assertThat(e.code()).as(e.getMessage()).isEqualTo(ErrorCode.CONFIG);
        }
      }
    }

    assertThat(all).isGreaterThan(500);
    assertThat(fast).isGreaterThan(all / 4);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void jsonKeepsItsLineNumbersAcrossBlocks(int seed) {
    ReadTranscript found =
        ReadTranscript.ofBothPaths(
            TestFiles.write(
                folder.resolve("file"), new RandomTextFiles(new Random(seed * 1_000L)).json(2_000)),
            "columns: {event_time: {type: timestamp, from: time}, line: {type: int, from: $line}, rest: {type: string, from: $rest}}");
    assertThat(found.fastRows()).isGreaterThan(found.rows() / 2);
  }

  @Test
  void jsonWithoutAnyLineBreakTakesTheFastPath() {
    ReadTranscript found =
        ReadTranscript.ofBothPaths(
            TestFiles.write(
                folder.resolve("file"), "{\"event_time\":1484168503,\"s\":\"}{\"}".repeat(10_000)),
            "columns: {event_time: timestamp, s: string}");
    assertThat(found.rows()).isEqualTo(10_000);
    assertThat(found.fastRows()).isGreaterThan(9_990);
  }

  @Test
  void batchThatWouldOutgrowItsMemoryLeavesTheRestToTheGeneralReader() {
    String record = "{\"event_time\":1484168503,\"a\":[" + "{},".repeat(999) + "{}]}\n";
    ReadTranscript found =
        ReadTranscript.ofBothPaths(
            TestFiles.write(folder.resolve("file"), record.repeat(150)),
            "columns: {event_time: timestamp, a: 'array<struct<b:int,c:int,d:int,e:int,f:int,g:int>>'}");
    assertThat(found.rows()).isEqualTo(150);
    assertThat(found.fastRows()).isBetween(1L, 149L);
  }
}
