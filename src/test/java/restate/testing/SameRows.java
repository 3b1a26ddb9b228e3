package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Loads the same messy files by each route, and compares all that comes of them. */
public final class SameRows {
  private static final List<String> SETTINGS =
      List.of(
          "zone: UTC",
          "zone: Asia/Tokyo",
          "quotes: false",
          "null-marker: '1'",
          "decimal-mark: comma",
          "extra-columns: ignore");

  private SameRows() {}

  public static void check(String url, int seed) {
    MessyFiles messy = new MessyFiles(new Random(seed));
    Map<String, byte[]> files =
        Map.of(
            "2017011200-1.txt", messy.file(700, "\t", false),
            "2017011200-2.csv", messy.file(700, ",", false),
            "2017011200-3.csv", messy.file(500, ",", true));
    String columns =
        seed % 2 == 0
            ? MessyFiles.COLUMNS.replace("event_time: timestamp", "event_time: string")
            : MessyFiles.COLUMNS;
    Map<String, List<String>> found = new HashMap<>();
    for (String route : List.of("staged", "direct")) {
      TestPipeline pipeline = TestPipeline.on(url);
      pipeline.configure(
          columns
              + "source: {archive: move, max-rejects: 100%, "
              + SETTINGS.get((seed - 1) % SETTINGS.size())
              + "}");
      files.forEach((name, bytes) -> TestFiles.write(pipeline.path("landing/" + name), bytes));

      assertThat(pipeline.ok("load", "--route", route).texts("warnings")).isEmpty();

      List<String> results = new ArrayList<>(sorted(pipeline.query("SELECT * FROM $T")));
      assertThat(results).hasSizeGreaterThan(seed == 5 ? 0 : 500);
      pipeline.ok("rejects").json().forEach(reject -> results.add(reject.toString()));
      results.add(pipeline.ok("status").json().get("periods").toString());
      found.put(route, results);
    }
    assertThat(found.get("direct")).containsExactlyElementsOf(found.get("staged"));
  }

  public static List<String> sorted(JsonNode rows) {
    return rows.valueStream().map(JsonNode::toString).sorted().toList();
  }
}
