package restate.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.error.Wording;
import restate.format.csv.Separator;
import restate.storage.Json;
import restate.testing.CheckRunner;
import restate.testing.CommandResult;
import restate.testing.SampleFiles;

/** Seeded. For more than the usual number of cases: {@code -Dcases=5000}. */
class PropertyTest {
  private static final int CASES = Integer.getInteger("cases", 300);
  private static final List<String> NAMES = List.of("event_time", "a", "b", "n");
  private static final List<String> PIECES =
      List.of(
          "a", "Z", "7", " ", ",", ";", "|", "\t", "\u0001", "\"", "'", "\\", "\n", "\r\n", "${x}",
          "é", "日本", "😀", "{", "#");

  private CheckRunner checker;

  @BeforeEach
  void configure(@TempDir Path folder) {
    checker = new CheckRunner(folder, "a: string, b: string, n: bigint");
  }

  @Test
  void rowsWrittenInAnyDialectReadBackTheSame() throws IOException {
    for (int seed = 0; seed < CASES; seed++) {
      Random random = new Random(seed);
      List<Map<String, Object>> rows =
          Stream.generate(() -> row(random)).limit(1 + random.nextInt(6)).toList();
      String text =
          random.nextInt(6) == 0
              ? rows.stream().map(Json::text).collect(joining("\n"))
              : delimited(rows, random);
      byte[] bytes =
          random.nextInt(4) == 0
              ? SampleFiles.compressed(pick(random, List.of("gzip", "bzip2", "zstd")), text)
              : text.getBytes(pick(random, List.of(UTF_8, UTF_8, StandardCharsets.UTF_16)));

      CommandResult outcome = checker.check(bytes);

      assertThat(outcome.out() + outcome.err())
          .as("seed %d: %s", seed, Wording.printable(text))
          .isEqualTo(rows.stream().map(row -> Json.text(row) + "\n").collect(joining()));
    }
  }

  @Test
  void damagedAndRandomBytesGiveAMessageAndNeverAStackTrace() throws IOException {
    Random random = new Random(1);
    String csv = delimited(List.of(row(random), row(random)), random);
    List<byte[]> sound =
        List.of(
            csv.getBytes(UTF_8),
            csv.getBytes(StandardCharsets.UTF_16),
            Json.bytes(row(random)),
            SampleFiles.compressed("gzip", csv),
            SampleFiles.compressed("bzip2", csv),
            SampleFiles.compressed("zstd", csv),
            SampleFiles.avro(
                "null",
                "{'name':'event_time','type':'long'},{'name':'a','type':'string'}",
                "{'event_time':1484168503,'a':'x'}"),
            SampleFiles.parquet(
                "SNAPPY",
                "required int64 event_time; optional binary a (STRING);",
                r -> r.append("event_time", 1_484_168_503L).append("a", "x")));
    for (int seed = 0; seed < 3 * CASES; seed++) {
      random = new Random(seed);
      byte[] bytes = sound.get(seed % sound.size()).clone();
      for (int changes = seed % 10 == 0 ? bytes.length : 1 + random.nextInt(3);
          changes > 0;
          changes--) {
        bytes[random.nextInt(bytes.length)] = (byte) random.nextInt(256);
      }

      CommandResult outcome =
          checker.check(
              random.nextInt(4) == 0 ? Arrays.copyOf(bytes, random.nextInt(bytes.length)) : bytes);

      assertThat(outcome.status()).as("seed %d: %s", seed, outcome.err()).isIn(0, 3);
      assertThat(outcome.err()).as("seed %d", seed).doesNotContain("\tat ");
    }
  }

  private static Map<String, Object> row(Random random) {
    Map<String, Object> row = new LinkedHashMap<>();
    row.put(
        "event_time",
        Instant.ofEpochSecond(
            1_484_168_503L + random.nextInt(9_999), random.nextInt(1_000_000_000)));
    row.put("a", text(random));
    row.put("b", text(random));
    row.put("n", random.nextLong());
    return row;
  }

  private static String text(Random random) {
    return Stream.generate(() -> pick(random, PIECES)).limit(random.nextInt(5)).collect(joining());
  }

  private static String delimited(List<Map<String, Object>> rows, Random random)
      throws IOException {
    List<String> order = new ArrayList<>(NAMES);
    boolean header = random.nextBoolean();
    char delimiter = pick(random, Separator.USUAL);
    // This writer's "minimal" also quotes values that do not need it, which with tabs is ambiguous.
    QuoteMode quotes =
        new Separator(delimiter, false).impliesQuotes() && random.nextBoolean()
            ? QuoteMode.MINIMAL
            : pick(random, List.of(QuoteMode.ALL, QuoteMode.NON_NUMERIC));
    CSVFormat format =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(delimiter)
            .setQuoteMode(quotes)
            .setRecordSeparator(pick(random, List.of("\n", "\r\n")))
            .setTrailingDelimiter(random.nextInt(5) == 0)
            .get();
    StringBuilder text = new StringBuilder();
    try (CSVPrinter printer = new CSVPrinter(text, format)) {
      if (header) {
        Collections.shuffle(order, random);
        printer.printRecord(order);
      }
      for (Map<String, Object> row : rows) {
        printer.printRecord(order.stream().map(row::get).toList());
      }
    }
    return text.toString();
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
