package restate.format.compression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CheckRunner;
import restate.testing.HadoopSamples;
import restate.testing.SampleFiles;

class CompressionTest {
  private static final String LINE = "a\t" + CheckRunner.TIME + "\n";

  private CheckRunner checker;

  @BeforeEach
  void configure(@TempDir Path folder) {
    checker =
        new CheckRunner(folder, "s: string, event_time: timestamp").source("max-rejects: 100%");
  }

  @ParameterizedTest
  @ValueSource(strings = {"xz", "deflate", "lz4-framed", "snappy-framed"})
  void everyMemberIsReadAndACutIsNoticed(String kind) {
    byte[] whole = SampleFiles.compressed(kind, LINE, LINE + LINE);

    assertThat(checker.rows(whole)).hasSize(3);
    for (int missing = 1; missing < 20; missing++) {
      checker
          .check(Arrays.copyOf(whole, whole.length - missing))
          .exits(3)
          .says("truncated or corrupt");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".snappy", ".lz4", ".deflate"})
  void hadoopsOwnFormatsAreRead(String ending) {
    byte[] whole = HadoopSamples.compressed(ending, LINE.repeat(30_000));
    checker.named("part-0" + ending);

    assertThat(checker.rows(whole)).hasSize(30_000);
    checker.check(Arrays.copyOf(whole, whole.length - 9)).exits(3).says("truncated or corrupt");
    assertThat(checker.rows(LINE)).as("text under such a name").hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"BZh9", "x^", "ORCL", "PK", "SEQ"})
  void textMayStartLikeAMagicNumber(String start) {
    assertThat(checker.rows(start + LINE)).containsExactly("[`" + start + "a`,$T]");
  }

  @Test
  void filesInAZipAreJoined() {
    String file = "s\tevent_time\n" + LINE.strip();
    byte[] zip =
        SampleFiles.zip("d/", "", "d/1.tsv", file, "__MACOSX/d/._1.tsv", "\0\0\0", "d/2.tsv", file);

    assertThat(checker.rows(zip)).containsExactly("[`a`,$T]", "[`a`,$T]");
    IntStream.range(30, zip.length)
        .forEach(
            length ->
                checker.check(Arrays.copyOf(zip, length)).exits(3).says("truncated or corrupt"));
    checker.check(SampleFiles.zip("[Content_Types].xml", "<a/>")).exits(3).says("spreadsheet");
  }

  @Test
  void wrongChecksumInAZipIsNoticed() {
    byte[] zip = SampleFiles.zip("1.tsv", LINE);
    zip[new String(zip, StandardCharsets.ISO_8859_1).indexOf("PK\1\2") + 16] ^= 1;

    checker.check(zip).exits(3).says("wrong checksum");
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zstd", "zip"})
  void bombIsRefusedUnlessItIsAllowed(String kind) {
    String text = LINE.repeat(200) + (" ".repeat(1 << 16) + "\n").repeat(1_500);
    byte[] bomb =
        kind.equals("zip") ? SampleFiles.zip("1.tsv", text) : SampleFiles.compressed(kind, text);

    checker
        .check(bomb)
        .exits(3)
        .says("expands to more than the limit of 500 times", "source.max-expansion");
    assertThat(checker.source("max-expansion: 100000").rows(bomb)).hasSize(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"NONE", "RECORD", "BLOCK"})
  void sequenceFileGivesItsValuesAsLines(String compression) {
    byte[] whole =
        HadoopSamples.sequenceFile(
            compression,
            List.of(LINE.getBytes(UTF_8), LINE.strip().getBytes(UTF_8), LINE.getBytes(UTF_8)));

    assertThat(checker.rows(whole)).hasSize(3);
    for (int missing = 1; missing < 45; missing++) {
      checker
          .check(Arrays.copyOf(whole, whole.length - missing))
          .exits(3)
          .says("truncated or corrupt");
    }
  }
}
