package restate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CheckRunner;
import restate.testing.CommandResult;
import restate.testing.HadoopSamples;
import restate.testing.ReadTranscript;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;

class JoinedFilesTest {
  private static final String LINE = CheckRunner.TIME + "\ta\n";
  private static final String JSON = "{\"event_time\":\"" + CheckRunner.TIME + "\",\"s\":\"a\"}";

  @TempDir Path folder;

  /** Returns a file of one row in each format. */
  private static Map<String, byte[]> samples() {
    Map<String, byte[]> files = new LinkedHashMap<>();
    files.put(
        "Parquet",
        SampleFiles.parquet(
            "SNAPPY",
            "required binary event_time (STRING);",
            row -> row.append("event_time", CheckRunner.TIME)));
    files.put(
        "ORC",
        HadoopSamples.orc(
            "ZLIB",
            "struct<event_time:bigint>",
            batch -> ((LongColumnVector) batch.cols[0]).vector[0] = 1_484_168_503L));
    files.put(
        "Avro",
        SampleFiles.avro(
            "deflate",
            "{'name':'event_time','type':'string'}",
            "{'event_time':'" + CheckRunner.TIME + "'}"));
    files.put("zip", SampleFiles.zip("a.txt", LINE));
    for (String compression : List.of("NONE", "RECORD", "BLOCK")) {
      files.put(
          "SequenceFile " + compression,
          HadoopSamples.sequenceFile(compression, List.of(LINE.getBytes(UTF_8))));
    }
    for (String codec : List.of("gzip", "bzip2", "zstd")) {
      files.put(codec, SampleFiles.compressed(codec, LINE));
    }
    files.put("deflate", HadoopSamples.compressed(".deflate", LINE));
    files.put("text", LINE.getBytes(UTF_8));
    files.put("JSON array", ("[" + JSON + "]").getBytes(UTF_8));
    return files;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Parquet",
        "ORC",
        "Avro",
        "zip",
        "SequenceFile NONE",
        "SequenceFile RECORD",
        "SequenceFile BLOCK"
      })
  void formatThatCannotBeJoinedIsRefusedWithTheReason(String format) {
    byte[] one = samples().get(format);
    CheckRunner checker = new CheckRunner(folder, "s: string").source("max-rejects: 100%");

    assertThat(checker.rows(one)).hasSize(1);
    checker.check(Bytes.concat(one, one)).exits(3).says("several files joined end to end");
  }

  @Test
  void noPairOfFormatsGivesOnlySomeOfItsRows() {
    CheckRunner checker = new CheckRunner(folder, "s: string");
    Map<String, byte[]> samples = samples();
    List<String> wrong = new ArrayList<>();

    samples.forEach(
        (first, head) ->
            samples.forEach(
                (second, tail) -> {
                  CommandResult result = checker.check(Bytes.concat(head, tail));
                  if (result.status() != 3
                      && (result.status() != 0 || CheckRunner.rows(result).size() != 2)) {
                    wrong.add(first + " + " + second + ": " + result.status());
                  }
                }));

    assertThat(wrong).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Parquet", "ORC", "zip"})
  void joinedFileThatIsAlreadyStoredReplaysAsBefore(String format) {
    byte[] one = samples().get(format);
    Path file = TestFiles.write(folder.resolve("file"), Bytes.concat(one, one));

    assertThat(
            ReadTranscript.ofBothPaths(
                    file,
                    "file",
                    "columns: {event_time: timestamp, s: string}",
                    ReadHints.replay(null, Optional.empty()),
                    spec -> spec)
                .rows())
        .isOne();
  }
}
