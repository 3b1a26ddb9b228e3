package restate.extension.view;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.Event;
import restate.testing.TestPipeline;

class ViewIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @ValueSource(strings = {"route: direct", "layout: acid"})
  void filterOnADateOrATimestampPrunesPartitions(String way) {
    String yaml = TestPipeline.COLUMNS + way + "\nview: " + pipeline.table() + "_by_time";
    pipeline.configure(yaml);
    pipeline.land(2, Event.of(2, 30, 1, 2, 3, 4));
    pipeline.ok("load");

    assertThat(hoursRead("event_date = '2017-01-12'")).containsExactly("00", "01");
    assertThat(
            hoursRead(
                "event_hour_start >= '2017-01-11 23:00:00' AND event_hour_start < TIMESTAMP '2017-01-12 01:00:00'"))
        .containsExactly("00", "23");
    assertThat(pipeline.query("SELECT event_hour_start, event_time FROM $T_by_time"))
        .hasSize(30)
        .allSatisfy(
            row ->
                assertThat(row.get("event_time").asText())
                    .startsWith(row.get("event_hour_start").asText().substring(0, 13)));

    pipeline.configure(yaml.replace("bigint}", "bigint, event_date: string}"));
    pipeline.land(3, Event.of(3, 1, 1));
    pipeline.ok("load");
    assertThat(pipeline.query("SELECT source_event_date, event_date FROM $T_by_time")).hasSize(31);
  }

  @Test
  void somebodyElsesViewIsLeftAlone() {
    pipeline.configure(TestPipeline.COLUMNS + "route: direct\nview: " + pipeline.table() + "_mine");
    pipeline.query("CREATE VIEW $T_mine AS SELECT 7 AS n");
    pipeline.land(0, Event.of(0, 1, 1));

    pipeline.run("load").exits(2).says("did not make");

    assertThat(pipeline.query("SELECT * FROM $T_mine").findValuesAsText("n")).containsExactly("7");
  }

  private List<String> hoursRead(String filter) {
    String plan =
        pipeline
            .query("EXPLAIN DEPENDENCY SELECT count(device_id) FROM $T_by_time WHERE " + filter)
            .toString();
    return Pattern.compile("event_hour=(\\d\\d)")
        .matcher(plan)
        .results()
        .map(found -> found.group(1))
        .sorted()
        .toList();
  }
}
