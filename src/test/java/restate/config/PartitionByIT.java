package restate.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.Event;
import restate.testing.TestPipeline;

class PartitionByIT {
  private final TestPipeline pipeline = TestPipeline.inMemory();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          partition-by: [{name: dt, time: dd-MM-yyyy}]                | would not sort
          partition-by: [{name: hr, time: HH}]                        | no key has yyyy
          partition-by: [{name: dt}]                                  | needs a name and a time
          partition-by: [{name: dt, time: yyyy-MM, type: date}]       | A date needs yyyy-MM-dd
          partition-by: [{name: dt, time: yyyy-MM, type: int}]        | an int only digits
          partition-by: [{name: device_id, time: yyyy}]               | also among the columns
          partition-by: [{name: dt, time: yyyy, zone: CET}]           | unknown key
          partition-by: [country]                                     | name one of the columns
          partition-by: [event_time]                                  | other than the event time
          partition-by: [event_type, process_time]                    | leave process_time out
          partition-by: [event_type, event_type]                      | each name only once
          partition-by: []                                            | at least one key
          location: landing/table                                     | lies in the landing folder
          location: .                                                 | lies in the table's location
          """)
  void faultIsNamedBeforeAnythingIsLoaded(String yaml, String reason) {
    pipeline.configure(TestPipeline.COLUMNS + yaml).land(0, Event.of(0, 1, 1));

    pipeline.run("load").exits(2).says(reason);

    assertThat(pipeline.tableExists()).isFalse();
  }

  @Test
  void keysMustSuitTheGrainAndTheRetention() {
    pipeline.land(0, Event.of(0, 1, 1));

    pipeline.configure(
        TestPipeline.COLUMNS + "grain: day\npartition-by: [{name: at, time: yyyyMMddHH}]");
    pipeline.run("load").exits(2).says("grain: day");
    pipeline.configure(
        TestPipeline.COLUMNS + "retention: {table: 30d}\npartition-by: [event_type]");
    pipeline.run("load").exits(2).says("needs a time key");
  }
}
