package restate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import restate.error.Wording;
import restate.testing.CheckRunner;
import restate.testing.CommandResult;
import restate.testing.HadoopSamples;
import restate.testing.ProtobufSamples;
import restate.testing.SampleFiles;

/** Seeded. For more than the usual number of cases: {@code -Dcases=5000}. */
class ParserFuzzTest {
  private static final int CASES = Integer.getInteger("cases", 40);
  private static final String SYNTAX = "\"\\{}[],:# \t\n\r-x\0\u00ff";
  private static final int RECORDS = 7;
  private static final String JSON = "{\"event_time\":\"$T\",\"a\":\"a$N\\\"\",\"b\":\"b$N\"}";

  @TempDir Path folder;

  /** A text format: its keys, what comes before its records, and a record with a number in it. */
  static Stream<Arguments> textFormats() {
    return Stream.of(
        Arguments.of("format: jsonl", "", JSON + "\n"),
        Arguments.of("format: jsonl", "", JSON),
        Arguments.of(
            "format: jsonl",
            "",
            JSON.replace(",", ",\n  ").replace("{", "{\n  ").replace("}", "\n}\n")),
        Arguments.of(
            "records: 'q[].r'",
            "",
            "{\"q\":[{\"r\":[{\"event_time\":\"$T\"}],\"a\":\"a$N\"}],\"b\":\"b$N\"}\n"),
        Arguments.of("records: r", "", "{\"r\":[" + JSON + "]}"),
        Arguments.of(
            "escapes: backslash, delimiter: comma, quotes: true",
            "",
            "$T,\"a$N\\\",\",\"b$N\\\\\"\n"),
        Arguments.of(
            "escapes: backslash, delimiter: tab, quotes: false", "", "$T\ta$N\\n\tb$N\\\\\n"),
        Arguments.of("escapes: backslash, delimiter: space", "", "$T \"a$N x\" b$N\n"),
        Arguments.of("format: w3c", "#Fields: event_time a b\n", "$T \"a$N x\" b$N\n"),
        Arguments.of(
            "format: w3c",
            "#fields\tevent_time\ta\tb\n#types\ttime\tset[string]\tstring\n",
            "1484168503.588\ta$N,x\tb$N\\x09\n"),
        Arguments.of(
            "line-pattern: '(?<event_time>\\S+) (?<a>\\S+) (?<b>\\S+)'", "", "$T a$N b$N\n"));
  }

  /** One changed byte may cost the record that it is in and a neighbour, but moves no value. */
  @ParameterizedTest
  @MethodSource("textFormats")
  void damagedTextNeverShiftsAColumn(String keys, String top, String record) {
    CheckRunner checker =
        new CheckRunner(folder, "a: string, b: string").source(keys + ", max-rejects: 100%");
    String sound =
        top
            + IntStream.range(0, RECORDS)
                .mapToObj(number -> record.replace("$N", "" + number))
                .collect(joining())
                .replace("$T", CheckRunner.TIME);
    List<String> rows = checker.rows(sound);
    assertThat(rows).hasSize(RECORDS);

    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed);
      int at = top.length() + random.nextInt(sound.length() - top.length());
      String damaged =
          sound.substring(0, at)
              + (seed % 3 == 0 ? "" : SYNTAX.charAt(random.nextInt(SYNTAX.length())))
              + sound.substring(at + (seed % 3 == 1 ? 0 : 1));
      CommandResult result = checker.check(damaged.getBytes(StandardCharsets.ISO_8859_1));

      String shown = "seed " + seed + ": " + Wording.printable(damaged) + "\n" + result.err();
      assertThat(result.status()).as(shown).isIn(0, 3);
      if (result.status() == 0) {
        List<String> found = CheckRunner.rows(result);
        assertThat(found.stream().filter(rows::contains))
            .as(shown)
            .hasSizeGreaterThanOrEqualTo(RECORDS - 2)
            .doesNotHaveDuplicates();
        assertThat(found)
            .as(shown)
            .hasSizeLessThanOrEqualTo(RECORDS)
            .noneMatch(row -> row.matches("\\[[^,]*,`b\\d.*|.*,`a\\d[^`]*`]"));
      }
    }
  }

  static Stream<Arguments> binaryFormats() {
    String line = CheckRunner.TIME + ",x,y\n";
    return Stream.of(
            Stream.of("xz", "deflate", "lz4-framed", "snappy-framed")
                .map(kind -> Arguments.of(kind, SampleFiles.compressed(kind, line + line))),
            Stream.of(".snappy", ".lz4")
                .map(
                    kind ->
                        Arguments.of("part" + kind, HadoopSamples.compressed(kind, line + line))),
            Stream.of("NONE", "RECORD", "BLOCK")
                .map(
                    kind ->
                        Arguments.of(
                            kind,
                            HadoopSamples.sequenceFile(
                                kind, Collections.nCopies(2, line.getBytes(UTF_8))))),
            Stream.of(
                Arguments.of("tar", SampleFiles.packed("tar", "1", line, "2", line)),
                Arguments.of(
                    "tgz", SampleFiles.gzip(SampleFiles.packed("tar", "1", line, "2", line))),
                Arguments.of(
                    "zip of gzip",
                    SampleFiles.packed("zip", "1.gz", SampleFiles.compressed("gzip", line))),
                Arguments.of("zip", SampleFiles.zip("1", line, "2", line)),
                Arguments.of(
                    "orc",
                    HadoopSamples.orc(
                        "NONE",
                        "struct<event_time:bigint,a:array<int>>",
                        batch -> ((LongColumnVector) batch.cols[0]).vector[0] = 1_484_168_503)),
                Arguments.of(
                    "protobuf",
                    ProtobufSamples.delimited(
                        "event_time { seconds: 5 } counts { key: 'k' } tags: 'a'",
                        "event_time { seconds: 6 } maybe { value: 1 }")),
                Arguments.of(
                    "combined",
                    "h - - [05/Mar/2024:10:41:07 +0100] \"GET /\\xC3\\xA9\" 404 - \"-\" \"a \\\"b\\\"\"\n"
                        .getBytes(UTF_8))))
        .flatMap(Function.identity());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("binaryFormats")
  void damagedBytesGiveAMessageAndNeverAStackTrace(String name, byte[] sound) {
    CheckRunner checker =
        new CheckRunner(
                folder,
                "event_time: {type: timestamp, from: [event_time, time_local]}, a: string, b: string, rest: {type: string, from: $rest}")
            .named(name);
    if (name.equals("protobuf")) {
      checker.protobuf("");
    } else if (name.equals("combined")) {
      checker.source("line-pattern: combined");
    }
    assertThat(checker.rows(sound)).isNotEmpty();

    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed);
      byte[] bytes = sound.clone();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
      }
      CommandResult result =
          checker.check(
              random.nextInt(4) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes);

      assertThat(result.status())
          .as("seed %d: %s", seed, result.err())
          .isIn(result.err().contains("Out of memory in its") ? 4 : 0, 3);
      assertThat(result.err()).as("seed %d", seed).doesNotContain("\tat ");
    }
  }
}
