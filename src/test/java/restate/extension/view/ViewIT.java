package restate.extension.view;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.storage.Json;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class ViewIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @Tag("slow")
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

  /** The partitions are those that a filter on 12 January, and then on its first hour, reads. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{name: hr, time: HH, type: int}, {name: event_date, time: yyyy-MM-dd, type: date} | 2 | 1",
        "{name: event_hour_start, time: yyyyMMdd, type: int}                               | 1 | 2",
        "event_type                                                                        | 2 | 2"
      })
  void anyKeysGiveTheDateAndHourAndPruneAsFarAsTheyTell(String keys, int ofDay, int ofHour) {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "layout: files\nstored-as: orc\npartition-by: ["
            + keys
            + "]\nview: "
            + pipeline.table()
            + "_by_time");
    pipeline.land(2, Event.of(2, 30, 1, 2, 3, 4));
    pipeline.ok("load");

    assertThat(pipeline.query("SELECT * FROM $T_by_time"))
        .hasSize(30)
        .allSatisfy(
            row -> {
              String time = row.get("event_time").asText();
              assertThat(row.get("event_date").asText()).isEqualTo(time.substring(0, 10));
              assertThat(row.get("event_hour_start").asText())
                  .isEqualTo(time.substring(0, 13) + ":00:00Z");
            });
    assertThat(partitionsRead("event_date = '2017-01-12'")).hasSize(ofDay);
    assertThat(partitionsRead("event_hour_start = '2017-01-12 00:00:00'")).hasSize(ofHour);
  }

  @Test
  @Tag("slow")
  void instantGivesItsHourInUtcAndARenamedColumnTakesNoOthersName() {
    pipeline.configure(
        """
        columns: {event_time: timestamp with local time zone, event_date: string, source_event_date: string, k: int}
        stored-as: textfile
        partition-by: [k]
        view:\s"""
            + pipeline.table()
            + "_by_time");
    pipeline.land("2017011200-1.txt", "2017-01-12T01:30:00+02:00\ta\tb\t1\n");
    pipeline.ok("load");

    JsonNode row = pipeline.query("SELECT * FROM $T_by_time").get(0);
    assertThat(
            Stream.of(
                    "source_source_event_date",
                    "source_event_date",
                    "event_date",
                    "event_hour_start")
                .map(name -> row.get(name).asText()))
        .containsExactly("a", "b", "2017-01-11", "2017-01-11T23:00:00Z");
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
    return partitionsRead(filter).stream()
        .map(name -> name.replaceFirst(".*event_hour=(\\d\\d).*", "$1"))
        .sorted()
        .toList();
  }

  private List<String> partitionsRead(String filter) {
    String plan =
        pipeline
            .query("EXPLAIN DEPENDENCY SELECT count(device_id) FROM $T_by_time WHERE " + filter)
            .get(0)
            .get("explain")
            .asText();
    return TestFiles.unchecked(() -> Json.MAPPER.readTree(plan)).findValuesAsText("partitionName");
  }
}
