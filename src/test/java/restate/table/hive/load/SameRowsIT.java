package restate.table.hive.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.SameRows;
import restate.testing.SharedHive;
import restate.testing.TestPipeline;

/** All routes give the same rows and the same rejects. More: {@code -Dseeds=20}. */
@Tag("slow")
class SameRowsIT {
  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void onMessyFiles(int seed) {
    SameRows.check(SharedHive.url(), seed);
  }

  @Test
  void onNestedValuesInManyEventDays() {
    String lines =
        IntStream.range(0, 90)
            .mapToObj(
                i ->
                    "{'event_time': '1%d-03-01T01:02:03.4Z', 'a': [%d, null], 'm': {'k': '1500-01-0%d'}}\n"
                        .replace('\'', '"')
                        .replaceFirst("%d", "" + (560 + i % 45))
                        .replaceFirst("%d", "" + i)
                        .replaceFirst("%d", "" + (1 + i % 9)))
            .collect(joining());
    List<List<String>> tables = new ArrayList<>();
    for (String route : List.of("staged", "direct")) {
      TestPipeline pipeline =
          TestPipeline.create()
              .configure(
                  "columns: {event_time: timestamp, a: array<int>, m: 'map<string,date>'}\n"
                      + "grain: day\nsource: {archive: move}");
      pipeline.land("2017011200-1.json", lines);
      pipeline.ok("load", "--route", route);
      tables.add(SameRows.sorted(pipeline.query("SELECT * FROM $T")));
    }
    assertThat(tables.get(0)).hasSize(90);
    assertThat(tables).containsOnly(tables.get(0));
  }
}
