package restate.extension.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.KeyPattern;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;

class TimeSqlTest {
  private static final Spans AROUND_MIDNIGHT =
      Spans.of(Instant.parse("2017-01-11T09:00:00Z"), Instant.parse("2017-01-12T02:00:00Z"));

  @Test
  void keysAreComparedFromTheLargestFieldOnAndInTheirOwnTypes() {
    assertThat(rows(key("hr", "HH", "int"), key("dt", "yyyy-MM-dd", "date")))
        .isEqualTo(
            "((`dt` > DATE '2017-01-11' OR `dt` = DATE '2017-01-11' AND `hr` >= 9)"
                + " AND (`dt` < DATE '2017-01-12' OR `dt` = DATE '2017-01-12' AND `hr` <= 1))");
  }

  @Test
  void keysThatDoNotTellTheHourPruneAndTheEventTimeDoesTheRest() {
    assertThat(rows(key("month", "yyyy-MM", "string")))
        .isEqualTo(
            "(`month` = '2017-01') AND (CAST(t AS string) >= '2017-01-11 09:00:00'"
                + " AND CAST(t AS string) < '2017-01-12 02:00:00')");
  }

  private static String rows(PartitionKey... keys) {
    RowShape shape =
        new RowShape(
            List.of(new Column("t", ColumnType.parse("timestamp"))),
            "t",
            Grain.HOUR,
            new PartitionSpec(List.of(keys)),
            StorageLimits.of(StorageFormat.ORC));
    return TimeSql.rows(AROUND_MIDNIGHT, shape, "t");
  }

  private static PartitionKey key(String name, String pattern, String type) {
    return new PartitionKey(new Column(name, ColumnType.parse(type)), new KeyPattern(pattern));
  }
}
