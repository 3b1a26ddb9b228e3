package restate.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionSpecTest {
  private static final PartitionKey DAY = time("dt", "yyyy-MM-dd", "date");
  private static final PartitionKey HOUR = time("hr", "HH", "int");
  private static final PartitionKey COUNTRY =
      new PartitionKey(new Column("country", ColumnType.STRING), null);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          yyyyMMddHH              | 2017011105
          yyyy-MM-dd'T'HH         | 2017-01-11T05
          uuuu/MM/dd HH:00:00     | 2017/01/11 05:00:00
          """)
  void timeKeySpellsTheHourAndIsParsedBack(String pattern, String value) {
    PartitionSpec keys = new PartitionSpec(List.of(time("at", pattern, "string")));

    Partition partition = keys.partition("2017011105", "");

    assertThat(partition.values()).containsExactly(value);
    assertThat(keys.timeOf(Partition.parse(keys.path(partition)))).contains("2017011105");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          dd-MM-yyyy    | would not sort
          yyyy-dd       | would not sort
          yy-MM-dd      | yy is none of
          YYYY-MM-dd    | YYYY is none of
          yyyy-MM-dd hh | hh is none of
          yyyyMMddHHmm  | mm is none of
          yyyy'         | lone quote
          2017          | none of yyyy
          MM-dd         | no key has yyyy
          """)
  void patternThatDoesNotSortOrParseBackIsRefused(String pattern, String reason) {
    assertThatThrownBy(() -> new PartitionSpec(List.of(time("at", pattern, "string"))))
        .hasMessageContaining(reason);
  }

  @Test
  void anyTextRoundTripsThroughTheEventKeyAndTheFolderName() {
    PartitionSpec keys = new PartitionSpec(List.of(COUNTRY, DAY, HOUR));
    String text = "a/b=c% é+東";

    Partition partition =
        keys.partition(PartitionSpec.eventKey("2017011105", List.of(text)), "2017011200");

    assertThat(keys.path(partition))
        .isEqualTo("country=a%2Fb%3Dc%25 é+東/dt=2017-01-11/hr=5/process_time=2017011200");
    assertThat(Partition.parse(keys.path(partition))).isEqualTo(partition);
    assertThat(keys.columnValues(partition)).containsExactly(text);
  }

  @Test
  void rowCountsInItsOwnHourOnlyIfItsPartitionHasThatHour() {
    RowShape shape =
        new RowShape(
            List.of(), "t", Grain.HOUR, new PartitionSpec(List.of(DAY)), StorageLimits.of(null));

    assertThat(shape.hourOf(List.of("2017-01-11"), "2017011105", "1").hour())
        .contains(new EventHour("2017011105"));
    assertThat(shape.hourOf(List.of("2017-01-12"), "2017011105", "1").hour()).isEmpty();
    assertThat(shape.hourOf(List.of("2017-02-30"), "2017023005", "1").hour()).isEmpty();
  }

  @Test
  void onlyZeroPaddedUsualKeysAreAnEventHour() {
    RowShape shape = new RowShape(List.of(), "t", Grain.HOUR, StorageLimits.of(null));

    assertThat(shape.hourOf(List.of("2017", "01", "11", "05"), "", "1").hour())
        .contains(new EventHour("2017011105"));
    assertThat(shape.hourOf(List.of("2017", "1", "1", "05"), "", "1").hour()).isEmpty();
  }

  @Test
  void partitionIsBeforeAnHourOnlyIfAllOfItIs() {
    PartitionSpec keys = new PartitionSpec(List.of(time("month", "yyyyMM", "int")));
    Partition january = new Partition(List.of("201701"), "");

    assertThat(keys.isBefore(january, new EventHour("2017013123"))).isFalse();
    assertThat(keys.isBefore(january, new EventHour("2017020100"))).isTrue();
    assertThat(keys.roundDown(new EventHour("2017013123"), Grain.HOUR))
        .isEqualTo(new EventHour("2017010100"));
  }

  private static PartitionKey time(String name, String pattern, String type) {
    return new PartitionKey(new Column(name, ColumnType.parse(type)), new KeyPattern(pattern));
  }
}
