package restate.extension.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import restate.extension.rollup.RollupSpec;
import restate.model.HiveTime;
import restate.testing.Event;
import restate.testing.Postgres;
import restate.testing.TestPipeline;

/** A table in PostgreSQL, and the rows that a model of its rollup gives. */
record ServedRollup(Postgres postgres, String table) {
  void configure(TestPipeline site, RollupSpec spec) {
    site.configure(
        TestPipeline.COLUMNS
            + RollupSpec.configuration(List.of(spec))
                .replace("measures:", "export: " + postgres.export(table, "") + ", measures:"));
  }

  void expect(RollupSpec spec, Map<Integer, List<Event>> periods) {
    assertThat(rows()).isEqualTo(wanted(spec, periods));
  }

  List<String> rows() {
    return postgres
        .sql(
            "SELECT window_start, window_end, coalesce(to_jsonb(t)->>'device_id', 'null'), n, ms FROM "
                + table
                + " t")
        .stream()
        .sorted()
        .toList();
  }

  static List<String> wanted(RollupSpec spec, Map<Integer, List<Event>> periods) {
    return spec.result(periods).entrySet().stream()
        .map(
            window ->
                String.join(
                    "|",
                    HiveTime.spell(window.getKey().start()),
                    HiveTime.spell(window.getKey().end()),
                    spec.by().isEmpty() ? "null" : window.getKey().key(),
                    "" + window.getValue().n(),
                    "" + window.getValue().ms()))
        .sorted()
        .toList();
  }

  /** Events on several days and around midnight, with null keys. */
  static List<Event> randomEvents(Random random, int index) {
    return Stream.generate(
            () ->
                new Event(
                    List.of("a", "b", "\\N").get(random.nextInt(3)),
                    "PLAY",
                    Event.start(index - List.of(0, 1, 1, 2, 26, 75).get(random.nextInt(6)))
                        .plusSeconds(300L * random.nextInt(12)),
                    random.nextInt(1_000),
                    0))
        .limit(4 + random.nextInt(8))
        .toList();
  }
}
