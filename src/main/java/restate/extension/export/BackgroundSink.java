package restate.extension.export;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import restate.sql.ResultSink;
import restate.storage.Workers;

/**
 * Passes on the rows of one fetch on a worker, while Hive prepares the next fetch. The rows keep
 * their order, and none follows a row that failed.
 */
final class BackgroundSink implements ResultSink, AutoCloseable {
  private static final int ROWS_PER_FETCH = 10_000;

  private final Consumer<List<@Nullable Object>> consumer;
  private List<List<@Nullable Object>> batch = new ArrayList<>();
  private CompletableFuture<?> passing = CompletableFuture.allOf();

  BackgroundSink(Consumer<List<@Nullable Object>> consumer) {
    this.consumer = consumer;
  }

  @Override
  public void row(List<@Nullable Object> values) {
    batch.add(values);
    if (batch.size() == ROWS_PER_FETCH) {
      Workers.await(passing);
      List<List<@Nullable Object>> full = batch;
      batch = new ArrayList<>();
      passing = CompletableFuture.runAsync(() -> full.forEach(consumer), Workers.pool());
    }
  }

  /** Passes on the last rows, or throws what the consumer threw. */
  void finish() {
    Workers.await(passing);
    batch.forEach(consumer);
  }

  /** Waits for the worker, so that the caller has the consumer's connection and files to itself. */
  @Override
  public void close() {
    Workers.awaitQuietly(passing);
  }
}
