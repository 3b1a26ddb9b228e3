package restate.format.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import com.google.common.primitives.Bytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.parquet.example.data.simple.NanoTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.format.InputFile;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.model.Dialect;
import restate.testing.ReadTranscript;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

class ImpalaTimesTest {
  private static final String YAML =
      "columns: {event_time: timestamp, l: 'array<timestamp>'}\nsource: {zone: Europe/Berlin}";
  private static final int JULIAN_DAY = 2_457_766;
  private static final String NOON_UTC = "2017-01-12T12:00:00Z";
  private static final String NOON_IN_BERLIN = "2017-01-12T11:00:00Z";

  @TempDir Path folder;

  @Test
  void impalasInt96IsAWallClockInTheSourcesZone() {
    ReadTranscript first = read(writtenBy("impala"), ReadHints.NONE);

    assertThat(first.items().get(0)).startsWith("row 1 " + NOON_IN_BERLIN).doesNotContain(NOON_UTC);
    assertThat(first.fastRows()).isOne();
    assertThat(
            read(writtenBy("impala"), ReadHints.replay(first.dialect(), Optional.empty())).items())
        .isEqualTo(first.items());
    assertThat(read(writtenBy("other"), ReadHints.NONE).items().get(0))
        .startsWith("row 1 " + NOON_UTC);
  }

  @Test
  void fileThatWasLoadedAsUtcReplaysAsUtc() {
    ReadHints stored = ReadHints.replay(Dialect.of("parquet", null), Optional.empty());

    assertThat(read(writtenBy("impala"), stored).items().get(0)).startsWith("row 1 " + NOON_UTC);
  }

  @Test
  void fileThatAnErasureHasRewrittenIsStillImpalas() throws IOException {
    Path file = TestFiles.write(folder.resolve("original"), writtenBy("impala"));
    ByteArrayOutputStream copy = new ByteArrayOutputStream();
    try (RawRecordReader reader =
        ParquetReader.open(
            new ParquetFormat(),
            InputFile.of(TestLocations.of(file).statExisting(), ReadHints.NONE))) {
      reader.copyWithout(new BitSet(), copy);
    }

    assertThat(read(copy.toByteArray(), ReadHints.NONE).items().get(0))
        .startsWith("row 1 " + NOON_IN_BERLIN);
  }

  /** Returns a file with two times at noon, whose footer names this writer. */
  private static byte[] writtenBy(String writer) {
    NanoTime noon = new NanoTime(JULIAN_DAY, TimeUnit.HOURS.toNanos(12));
    byte[] file =
        SampleFiles.parquet(
            "SNAPPY",
            "required int96 event_time; repeated int96 l;",
            row -> row.append("event_time", noon).append("l", noon));
    byte[] own = "parquet-mr".getBytes(UTF_8);
    System.arraycopy(
        Strings.padEnd(writer, own.length, ' ').getBytes(UTF_8),
        0,
        file,
        Bytes.indexOf(file, own),
        own.length);
    return file;
  }

  private ReadTranscript read(byte[] file, ReadHints hints) {
    return ReadTranscript.ofBothPaths(
        TestFiles.write(folder.resolve("file"), file), "file", YAML, hints, spec -> spec);
  }
}
