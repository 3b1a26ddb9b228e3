package restate.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CheckRunner;
import restate.testing.HadoopSamples;
import restate.testing.ReadTranscript;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;

class PositionalFilesTest {
  private static final long MILLIS = 1_484_168_503_588L;
  private static final String TEXT_COLUMNS =
      "columns: {event_time: timestamp, a: string, b: string, c: string}\n";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"orc, _col", "parquet, _col", "parquet, _c", "parquet, _COL_"})
  void numberedFieldsMayLackTheLastColumns(String format, String prefix) {
    Path file = folder.resolve("file");
    TestFiles.write(file, numbered(format, prefix + 0, prefix + 1));

    ReadTranscript read =
        ReadTranscript.ofBothPaths(file, "columns: {event_time: timestamp, a: int, b: int}");

    assertThat(read.values()).containsExactly("[1,null]");
    assertThat(read.fastRows()).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet"})
  void numberedFieldPastTheColumnsIsAFieldWithoutAColumn(String format) {
    byte[] file = numbered(format, "_col0", "_col1", "_col2");

    new CheckRunner(folder, "a: int").check(file).exits(3).says("no column for \"_col2\"");
    assertThat(new CheckRunner(folder, "a: int").source("extra-columns: ignore").rows(file))
        .containsExactly("[$T,1]");
    assertThat(new CheckRunner(folder, "a: int, col2: int").rows(file)).containsExactly("[$T,1,2]");
    assertThat(new CheckRunner(folder, "a: int, r: {type: string, from: $rest}").rows(file))
        .containsExactly("[$T,1,`{\\\"_col2\\\":2}`]");
  }

  @Test
  void gapInTheNumbersIsRefused() {
    new CheckRunner(folder, "a: int, b: int").check(numbered("orc", "_col0", "_col2")).exits(3);
  }

  @Test
  void narrowTextFileNeedsMinFields() {
    new CheckRunner(folder, "a: string, b: string")
        .check("$T,x\n$T,y\n")
        .exits(3)
        .says("source.min-fields");
    new CheckRunner(folder, "a: string, b: string")
        .source("min-fields: 2")
        .check("$T\n$T\n")
        .exits(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", extra-columns: ignore"})
  void cutOrShiftedLineIsARejectInAFileOfEitherWidth(String keys) {
    String yaml = TEXT_COLUMNS + "source: {min-fields: 2" + keys + "}";

    ReadTranscript narrow = text(yaml, "$T,a,b\n$T,a\n$T,a,b\n$T,a,stray,b\n$T,a,b\n");
    ReadTranscript wide = text(yaml, "$T,a,b,c\n$T,a,b\n$T,a,b,c\n");

    assertThat(narrow.values()).hasSize(3).containsOnly("['a','b',null]");
    assertThat(narrow.items()).filteredOn(item -> item.contains("most lines have 3")).hasSize(2);
    assertThat(narrow.fastRows()).isPositive();
    assertThat(wide.values()).hasSize(2).containsOnly("['a','b','c']");
  }

  @Test
  void replayKeepsTheWidthThatWasRecorded() {
    String yaml = TEXT_COLUMNS + "source: {min-fields: 2}";
    ReadHints hints =
        ReadHints.replay(text(yaml, "$T,a,b\n$T,a\n$T,a,b\n").dialect(), Optional.empty());
    Path file = folder.resolve("file");
    TestFiles.write(file, CheckRunner.TIME + ",a\n");

    assertThat(ReadTranscript.ofBothPaths(file, "file", yaml, hints, spec -> spec).rows()).isZero();
  }

  private ReadTranscript text(String yaml, String lines) {
    TestFiles.write(folder.resolve("file"), lines.replace("$T", CheckRunner.TIME));
    return ReadTranscript.ofBothPaths(folder.resolve("file"), yaml);
  }

  /** The file has one record: a time in epoch milliseconds, and then each field's position. */
  private static byte[] numbered(String format, String... names) {
    List<String> fields = List.of(names);
    if (format.equals("orc")) {
      return HadoopSamples.orc(
          "NONE",
          fields.stream().collect(Collectors.joining(":bigint,", "struct<", ":bigint>")),
          batch -> {
            for (int at = 0; at < names.length; at++) {
              ((LongColumnVector) batch.cols[at]).vector[0] = at == 0 ? MILLIS : at;
            }
          });
    }
    return SampleFiles.parquet(
        "SNAPPY",
        fields.stream().map(name -> "required int64 " + name + ";").collect(Collectors.joining()),
        record -> {
          for (int at = 0; at < names.length; at++) {
            record.add(at, at == 0 ? MILLIS : at);
          }
        });
  }
}
