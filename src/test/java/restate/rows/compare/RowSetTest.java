package restate.rows.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RowSetTest {
  @Test
  void earliestOfEqualRowsAreTheSurplus() {
    try (RowSet here = of(5, 7, 5, 9, 5);
        RowSet there = of(9, 5, 8, 9)) {
      RowSet.Difference found = here.compare(there);

      assertThat(found.onlyHere().stream()).containsExactly(0, 1, 2);
      assertThat(found.onlyThere().stream()).containsExactly(0, 2);
    }
  }

  @Test
  void removedRowsMatchNothing() {
    try (RowSet here = of(5, 7, 5);
        RowSet there = of(5, 7)) {
      here.retain(here.compare(there).onlyHere());

      assertThat(here.positions().stream()).containsExactly(0);
      assertThat(here.size()).isEqualTo(1);
      assertThat(here.compare(there).onlyThere().stream()).containsExactly(1);
    }
  }

  @Test
  void everyCopyOfARowIsRepeated() {
    try (RowSet rows = of(5, 7, 5, 9, 5)) {
      assertThat(rows.repeated().stream()).containsExactly(0, 2, 4);
    }
  }

  @Test
  void oneChangedRowIsFoundAmongMoreThanTheBuffersHold() {
    int count = 2_000_000;
    try (RowSet here = RowSet.of(LongStream.range(0, count)::forEach);
        RowSet there = RowSet.of(LongStream.range(0, count).map(row -> count - row)::forEach)) {
      RowSet.Difference found = here.compare(there);

      assertThat(found.onlyHere().stream()).containsExactly(0);
      assertThat(found.onlyThere().stream()).containsExactly(0);
    }
  }

  private static RowSet of(long... hashes) {
    return RowSet.of(LongStream.of(hashes)::forEach);
  }
}
