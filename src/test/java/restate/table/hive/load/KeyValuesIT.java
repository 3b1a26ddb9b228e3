package restate.table.hive.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.PartitionKey;
import restate.storage.Json;
import restate.testing.CheckRunner;
import restate.testing.ChildProcess;
import restate.testing.TestPipeline;

/** Awkward values of key columns go through folders and the metastore, and come back the same. */
@Tag("slow")
class KeyValuesIT {
  private static final String TABLE =
      """
      columns: {id: int, event_time: timestamp, k: string, n: int, flag: boolean, day: date}
      partition-by: [{name: dt, time: yyyy-MM-dd}, k, n, flag, day]
      source: {max-rejects: 1}
      """;
  private static final List<String> TEXTS =
      List.of(
          "a/b=c%",
          "%41:#?",
          "it's \"q\" `b`;",
          "a\\b",
          "\\N",
          "${x}",
          "*",
          "[a]{b,c}",
          ".",
          "..",
          "_x",
          "DE",
          "de",
          "null",
          "007",
          "x\u3000",
          " a+b,c\td",
          "é日本😀\u2028\u0085",
          "x".repeat(253));
  private static final List<String> DAYS = List.of("0001-01-01", "1582-10-10", "9999-12-31");

  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @ValueSource(strings = {"route: staged", "route: direct", "layout: files", "layout: acid"})
  void valuesSurviveLoadAndReprocess(String way) {
    pipeline.configure(TABLE + way);
    List<Map<String, Object>> records = records();
    land(records);

    // Cron sets no locale.
    ChildProcess load = pipeline.startUnder("export LC_ALL=C", "load", "--json");

    assertThat(load.end().exits(0).each("periods", "rejected")).containsExactly("1");
    expect(records);
    for (int half = 0; half < 2; half++) {
      // Every partition is dropped once and made again, or else overwritten.
      int odd = half;
      List<Map<String, Object>> some =
          records.stream().filter(row -> (int) row.get("id") % 2 == odd).toList();
      land(some);
      pipeline.ok("reprocess", "--process-time", "2017011200");
      expect(some);
    }
  }

  private static List<Map<String, Object>> records() {
    List<Map<String, Object>> records = new ArrayList<>();
    for (String text : TEXTS) {
      int id = records.size();
      records.add(
          Map.of("id", id, "k", text, "n", 5 - id, "flag", id % 4 < 2, "day", DAYS.get(id % 3)));
    }
    records.add(Map.of("id", records.size(), "flag", true));
    records.add(Map.of("id", records.size(), "flag", false, "k", "", "n", Integer.MIN_VALUE));
    records.add(Map.of("id", records.size(), "flag", false, "k", PartitionKey.NULL));
    return records;
  }

  /** Lands the records, and one whose key is a reject. */
  private void land(List<Map<String, Object>> records) {
    pipeline.land(
        "2017011200-1.jsonl",
        Stream.concat(records.stream(), Stream.of(Map.<String, Object>of("k", "DE ", "flag", true)))
            .map(
                row ->
                    ImmutableMap.builder()
                        .putAll(row)
                        .put("event_time", CheckRunner.TIME)
                        .buildOrThrow())
            .map(Json::text)
            .collect(joining("\n", "", "\n")));
  }

  private void expect(List<Map<String, Object>> records) {
    List<String> keys = List.of("id", "k", "n", "flag", "day");
    List<List<String>> wanted =
        records.stream()
            .map(row -> Lists.transform(keys, key -> PartitionKey.spell(row.get(key))))
            .toList();
    assertThat(
            pipeline
                .query("SELECT id, k, n, flag, CAST(`day` AS string) `day` FROM $T")
                .valueStream())
        .map(row -> Lists.transform(keys, key -> row.get(key).asText(PartitionKey.NULL)))
        .containsExactlyInAnyOrderElementsOf(wanted);
    pipeline.ok("verify", "--deep");
  }
}
