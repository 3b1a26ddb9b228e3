package restate.extension.export;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static restate.table.hive.client.HiveSession.ROWS_PER_FETCH;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackgroundSinkTest {
  private final List<Object> seen = new ArrayList<>();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, ROWS_PER_FETCH, 3 * ROWS_PER_FETCH + 1})
  void everyRowArrivesOnceAndInOrder(int rows) {
    try (BackgroundSink sink = new BackgroundSink(seen::addAll)) {
      send(sink, rows);
      sink.finish();
    }
    assertThat(seen).isEqualTo(IntStream.range(0, rows).boxed().toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 3 * ROWS_PER_FETCH - 1, 3 * ROWS_PER_FETCH})
  void failureReachesTheCallerAndNoRowFollowsIt(int bad) {
    RuntimeException failure = new IllegalArgumentException();
    try (BackgroundSink sink =
        new BackgroundSink(
            row -> {
              if (row.contains(bad)) {
                throw failure;
              }
              seen.addAll(row);
            })) {
      assertThatThrownBy(
              () -> {
                send(sink, 3 * ROWS_PER_FETCH + 2);
                sink.finish();
              })
          .isSameAs(failure);
    }
    assertThat(seen).hasSize(bad);
  }

  @Test
  void readThatBreaksOffStillWaitsForTheWorker() {
    try (BackgroundSink sink =
        new BackgroundSink(
            row -> {
              if (seen.isEmpty()) {
                Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(100));
              }
              seen.addAll(row);
            })) {
      send(sink, ROWS_PER_FETCH + 1);
    }
    assertThat(seen).hasSize(ROWS_PER_FETCH);
  }

  private static void send(BackgroundSink sink, int rows) {
    IntStream.range(0, rows).forEach(row -> sink.row(List.of(row)));
  }
}
