package restate.rows.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.RowBatch;

class RowHasherTest {
  private static final Instant TIME = Instant.parse("2017-01-11T21:00:00.123456789Z");

  @Test
  void cellHasTheHashOfItsValue() {
    Map<String, Long> cells = new LinkedHashMap<>();
    cells.put("boolean", 1L);
    cells.put("bigint", -7L);
    cells.put("float", Double.doubleToLongBits(0.1));
    cells.put("double", Double.doubleToLongBits(0.1));
    cells.put("decimal(10,3)", -1500L);
    cells.put("date", -3L);
    cells.put("timestamp", -1_500_000_001L);
    cells.put("string", PackedRows.span(1, 3));
    cells.put("array<int>", 0L);
    cells.forEach(
        (name, cell) -> {
          ColumnType type = ColumnType.parse(name);
          PackedRows rows =
              new PackedRows(
                  List.of(new PackedRows.Vector(type, new long[] {cell}, null)),
                  new long[1],
                  "xé".getBytes(UTF_8),
                  List.of(List.of(1L)),
                  0);
          RowBatch packed = new PackedRows.Slice(rows, new int[1], 0, 1, 0);
          RowHasher exact = RowHasher.of(List.of(new Column("a", type)));
          for (RowHasher hasher : List.of(exact, exact.toMicroseconds())) {
            assertThat(hash(hasher, packed))
                .as(name)
                .isEqualTo(hash(hasher, RowBatch.of(List.of(packed.row(0)))));
          }
        });
  }

  @Test
  void wideningATableChangesNoHash() {
    assertThat(List.of(hash("a", new BigDecimal("70.00")), hash("a", 70.0), hash("b a", null, 70L)))
        .containsOnly(hash("a", 70L));
    assertThat(hash("a", 0.1f)).isEqualTo(hash("a", (double) 0.1f));
    assertThat(hash("a", ImmutableMap.of(1L, "x", 2L, "y")))
        .isEqualTo(hash("a", ImmutableMap.of(2L, "y", 1L, "x")));
  }

  @Test
  void similarRowsDiffer() {
    assertThat(
            List.of(
                hash("a b", 1L, 2L),
                hash("a b", 2L, 1L),
                hash("a b", null, null),
                hash("a b", 0L, null),
                hash("a b", null, 0L),
                hash("a b", "", "x"),
                hash("a b", "x", ""),
                hash("a", new BigDecimal("1.5")),
                hash("a", new BigDecimal("0.15")),
                hash("a", new BigDecimal("15")),
                hash("a", TIME),
                hash("a", TIME.plusNanos(1)),
                hash("a", List.of(1L, 2L)),
                hash("a", List.of(2L, 1L)),
                hash("a", Arrays.asList(1L, null, 2L)),
                hash("a", Map.of(1L, 2L)),
                hash("a", Map.of(2L, 1L)),
                hash("a", Collections.singletonMap(1L, null)),
                hash("a", Map.of(1L, 3L, 2L, 4L)),
                hash("a", Map.of(1L, 4L, 2L, 3L))))
        .doesNotHaveDuplicates();
  }

  @Test
  void formerTypeHidesWhatItCouldNotHold() {
    RowHasher asFloat = hasher("a").narrowedTo(Map.of("a", ColumnType.parse("float")));
    RowHasher asInt = hasher("a").narrowedTo(Map.of("a", ColumnType.parse("int")));

    assertThat(hash(asFloat, row(0.1)))
        .isEqualTo(hash(asFloat, row((double) 0.1f)))
        .isNotEqualTo(hash(asFloat, row(0.2)));
    assertThat(hash(asInt, row("007")))
        .isEqualTo(hash(asInt, row("7")))
        .isNotEqualTo(hash(asInt, row("70")));
  }

  private static RowHasher hasher(String names) {
    return RowHasher.of(
        Splitter.on(' ')
            .splitToStream(names)
            .map(name -> new Column(name, ColumnType.STRING))
            .toList());
  }

  private static RowBatch row(Object... values) {
    return RowBatch.of(0, TIME, values);
  }

  private static long hash(String names, Object... values) {
    return hash(hasher(names), row(values));
  }

  private static long hash(RowHasher hasher, RowBatch row) {
    LongStream.Builder hashes = LongStream.builder();
    hasher.into(hashes).rows(row);
    return hashes.build().sum();
  }
}
