package restate.rows.convert;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import restate.model.MaskKey;
import restate.model.PartitionKey;
import restate.storage.Json;
import restate.testing.CheckRunner;
import restate.testing.ReadTranscript;

/** Both readers give a key column's value as its partition will give it back, or else a reject. */
class KeyValuesTest {
  private static final String KEYS =
      """
      columns: {event_time: timestamp, a: string, b: varchar(300), c: string, flag: boolean}
      partition-by: [{name: dt, time: yyyy-MM-dd}, a, b, c, flag]
      """;

  @TempDir Path folder;

  @Test
  void textThatReadsBackAsNullIsNull() throws IOException {
    ReadTranscript read = read(KEYS, row("", "x", PartitionKey.NULL), row("y", "", "NULL"));

    assertThat(read.values()).containsExactly("[null,'x',null,true]", "['y',null,'NULL',true]");
    assertThat(read.fastRows()).isEqualTo(2);
  }

  @ParameterizedTest
  @MethodSource
  void valueThatCannotComeBackIsRejected(String value, String reason) throws IOException {
    ReadTranscript read = read(KEYS, row("x", "x", "x"), row(value, "x", "x"));

    assertThat(read.rows()).isOne();
    assertThat(read.items().get(1)).contains("a is \"", reason);
  }

  static Stream<Arguments> valueThatCannotComeBackIsRejected() {
    return Stream.of(
        Arguments.of("a\nb", "line break"),
        Arguments.of("a\r", "line break"),
        Arguments.of("a\0", "NUL"),
        Arguments.of("DE ", "ends in a space"),
        Arguments.of("x" + PartitionKey.NULL, "Hive reserves"),
        Arguments.of("x_INTERMEDIATE_ARCHIVED", "Hive reserves"),
        Arguments.of("x".repeat(254), "255 bytes"),
        Arguments.of("/".repeat(85), "255 bytes"),
        Arguments.of("é".repeat(127), "255 bytes"));
  }

  @Test
  void longestValuesAreKept() throws IOException {
    ReadTranscript read =
        read(KEYS, row("x".repeat(253), "/".repeat(84), "x"), row("é".repeat(126), " \t", "_H"));

    assertThat(read.fastRows()).isEqualTo(2);
  }

  @Test
  void partitionNameIsLimitedAsAWhole() throws IOException {
    String longest = "x".repeat(253);

    assertThat(read(KEYS, row(longest, longest, longest)).items().get(0))
        .contains("c is \"", "767 bytes");
  }

  @Test
  void booleanKeyNeedsAValue() throws IOException {
    assertThat(read(KEYS, Map.of("event_time", CheckRunner.TIME)).items().get(0))
        .contains("flag is missing");
  }

  @Test
  void maskedKeyIsJudgedByItsMask() throws IOException {
    ReadTranscript read =
        read(
            KEYS.replace("a: string", "a: {type: string, mask: hmac}"),
            row("a\n".repeat(200), "x", "x"));

    assertThat(read.values()).singleElement().asString().matches("\\['" + MaskKey.MASK + "'.*");
  }

  private static Map<String, Object> row(String a, String b, String c) {
    return Map.of("event_time", CheckRunner.TIME, "a", a, "b", b, "c", c, "flag", true);
  }

  private ReadTranscript read(String yaml, Map<?, ?>... records) throws IOException {
    String lines = Stream.of(records).map(Json::text).collect(joining("\n", "", "\n"));
    return ReadTranscript.ofBothPaths(Files.writeString(folder.resolve("file"), lines), yaml);
  }
}
