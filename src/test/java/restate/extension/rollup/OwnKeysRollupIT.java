package restate.extension.rollup;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.TestPipeline;

/** Rollups of a table that has keys of its own, and rows of another job. */
class OwnKeysRollupIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @Tag("slow")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "{name: dt, time: yyyy-MM-dd, type: date}, country | dt = '2017-01-11', country = 'DE'",
        "country | country = 'DE'",
        "country, {name: hr, time: HH, type: int}, {name: dt, time: yyyyMMdd, type: int}"
            + " | country = 'DE', hr = 23, dt = 20170111"
      })
  void nullKeyIsNullAndRowsOfOtherJobsAreLeftOut(String keys, String partition) {
    String table =
        "columns: {event_time: timestamp, country: string}\nlayout: files\nstored-as: orc\n"
            + "partition-by: ["
            + keys
            + "]\n";
    pipeline.configure(table);
    pipeline.land(
        "2017011200-1.txt",
        "2017-01-11T09:10:00Z\tDE\n2017-01-11T23:10:00Z\tDE\n2017-01-11T23:20:00Z\t\\N\n");
    pipeline.ok("load");
    pipeline.query(
        "INSERT INTO $T PARTITION (" + partition + ") VALUES ('2017-01-11 23:30:00', NULL)");
    pipeline.configure(
        table + "rollups: {r: {window: fixed 1h, by: [country], measures: {n: count(*)}}}");
    pipeline.ok("load");

    pipeline.land("2017011201-1.txt", "2017-01-11T23:40:00Z\tDE\n2017-01-12T00:00:00Z\tDE\n");
    pipeline.ok("load");

    assertThat(
            pipeline
                .query("SELECT window_start, country, n FROM $T_r")
                .valueStream()
                .map(row -> row.valueStream().map(JsonNode::asText).collect(joining(" "))))
        .containsExactlyInAnyOrder(
            "2017-01-11T09:00:00Z DE 1",
            "2017-01-11T23:00:00Z DE 2",
            "2017-01-11T23:00:00Z null 1",
            "2017-01-12T00:00:00Z DE 1");
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void periodsBeforeTheTableWasTakenOnAreLeftOut() {
    pipeline.query(
        "CREATE EXTERNAL TABLE $T (event_time timestamp)"
            + " PARTITIONED BY (dt string, process_time string) STORED AS ORC");
    pipeline.query(
        "INSERT INTO $T PARTITION (dt = '2017-01-11', process_time = '2017011123')"
            + " VALUES ('2017-01-11 23:30:00')");
    pipeline.configure(
        """
        partition-by: [{name: dt, time: yyyy-MM-dd}]
        rollups: {r: {window: fixed 1h, measures: {n: count(*)}}}
        """);
    pipeline.ok("adopt", "--since", "2017011200");

    pipeline.land("2017011200-1.txt", "2017-01-11T23:10:00Z\n2017-01-11T23:20:00Z\n");
    pipeline.ok("load");

    assertThat(pipeline.query("SELECT n FROM $T_r").findValuesAsText("n")).containsExactly("2");
    pipeline.ok("verify", "--deep");
  }
}
