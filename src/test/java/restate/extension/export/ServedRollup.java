package restate.extension.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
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
}
