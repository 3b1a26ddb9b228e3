package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.StorageLimits;

class RowConversionTest {
  private static final Instant TIME = Instant.parse("2017-01-11T23:00:00.123456789Z");
  private static final StorageLimits ORC = StorageLimits.of(StorageFormat.ORC);

  @Test
  void columnsAreMatchedByNameWidenedAndCutToMicroseconds() {
    Instant cut = TIME.truncatedTo(ChronoUnit.MICROS);
    RowConversion conversion =
        new RowConversion(
            shape("t:timestamp,n:int,f:float,all:array<timestamp>", ORC),
            shape(
                "all:array<timestamp>,added:string,f:double,n:decimal(12,2),t:timestamp",
                ORC.withMicroseconds(true)));

    RowBatch rows =
        conversion.convert(RowBatch.of(0, TIME, new Object[] {TIME, 7L, 0.5f, List.of(TIME)}));

    assertThat(rows.row(0).values())
        .containsExactly(List.of(cut), null, 0.5, new BigDecimal("7.00"), cut);
    assertThat(conversion.truncatedTimes()).isEqualTo(2);
  }

  @Test
  void valueThatTheTargetWouldNotGiveBackIsRefused() {
    RowShape from = shape("t:timestamp,k:string", ORC);
    RowShape text = shape("t:timestamp,k:string", new StorageLimits(",", "", null, null));
    PartitionSpec byKey = new PartitionSpec(List.of(new PartitionKey(from.columns().get(1), null)));
    RowConversion keyed =
        new RowConversion(from, new RowShape(from.columns(), "t", Grain.HOUR, byKey, ORC));

    assertThatThrownBy(() -> new RowConversion(from, text).convert(row(TIME, "a,b")))
        .hasMessageContaining("does not escape");
    assertThatThrownBy(() -> keyed.convert(row(TIME, "a\nb"))).hasMessageContaining("line break");
    assertThatThrownBy(() -> keyed.convert(row(TIME.plusSeconds(3600), "a")))
        .hasMessageContaining("cannot keep that hour");
  }

  private static RowBatch row(Instant time, String key) {
    return RowBatch.of(0, TIME, new Object[] {time, key});
  }

  private static RowShape shape(String columns, StorageLimits limits) {
    return new RowShape(
        ColumnType.parse("struct<" + columns + ">").parts(), "t", Grain.HOUR, limits);
  }
}
