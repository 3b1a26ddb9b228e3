package restate.extension.rollup;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import restate.testing.TestPipeline;

/** A row of a table of panes, but for its run. */
record Pane(
    RollupSpec.Slot slot, int pane, String timing, boolean retraction, RollupSpec.Value value) {
  static List<Pane> in(TestPipeline pipeline, RollupSpec spec) {
    return of(pipeline.query("SELECT * FROM $T_" + spec.name() + "_panes"), spec);
  }

  static List<Pane> of(JsonNode rows, RollupSpec spec) {
    return rows.valueStream()
        .map(
            row ->
                new Pane(
                    spec.slot(row),
                    row.get("pane").asInt(),
                    row.get("timing").asText(),
                    row.get("retraction").asBoolean(),
                    RollupSpec.value(row)))
        .toList();
  }
}
