package restate.table.hive.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.KeyPattern;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.sql.KeySql;

/** What a load asks of Hive must not grow with the table, where each hour has many partitions. */
class ManyPartitionsTest {
  private static final KeySql KEYS =
      new KeySql(
          new RowShape(
              List.of(
                  new Column("t", ColumnType.parse("timestamp")),
                  new Column("country", ColumnType.STRING)),
              "t",
              Grain.HOUR,
              new PartitionSpec(
                  List.of(
                      new PartitionKey(
                          new Column("dt", ColumnType.parse("date")), new KeyPattern("yyyy-MM-dd")),
                      new PartitionKey(
                          new Column("hr", ColumnType.parse("int")), new KeyPattern("HH")),
                      new PartitionKey(new Column("country", ColumnType.STRING), null))),
              StorageLimits.of(StorageFormat.PARQUET)));

  private final Set<Partition> changed = new TreeSet<>();

  @Test
  void hoursAreChosenByComparingTheKeysThemselves() {
    List<PeriodHour> hours =
        Stream.of("2017011122", "2017011123", "2017011200")
            .map(hour -> PeriodHour.of(new EventHour(hour), new PeriodId("2017011201")))
            .toList();

    assertThat(KEYS.inHours(hours))
        .isEqualTo(
            "(`dt` = DATE '2017-01-11' AND `hr` IN (22, 23) OR `dt` = DATE '2017-01-12' AND `hr` IN (0))");
  }

  @Test
  void fewLateRowsDoNotHaveTheirWholeHoursAnalyzed() {
    IntStream.range(0, 23).forEach(hour -> change(hour, 1));
    change(23, 200);

    assertThat(AnalyzeClauses.covering(changed, KEYS))
        .hasSize(24)
        .contains(
            "PARTITION (`dt`='2017-01-11', `hr`='0', `country`='c0')",
            "PARTITION (`dt`='2017-01-11', `hr`='23')");
  }

  @Test
  void wholeDayIsAnalyzedAtOnce() {
    IntStream.range(0, 24).forEach(hour -> change(hour, 200));

    assertThat(AnalyzeClauses.covering(changed, KEYS))
        .containsExactly("PARTITION (`dt`='2017-01-11')");
  }

  private void change(int hour, int countries) {
    IntStream.range(0, countries)
        .forEach(at -> changed.add(new Partition(List.of("2017-01-11", "" + hour, "c" + at), "")));
  }
}
