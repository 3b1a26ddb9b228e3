package restate.datafile.staging;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import restate.datafile.DataFileWriter;
import restate.datafile.orc.OrcFileWriter;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.storage.Workers;

/** Writes one file of a period on the worker threads, in the order of dispatch. */
final class AsyncFileWriter {
  private final StagingFiles staging;
  private final PeriodId period;
  private final int number;
  private final boolean shared;
  private final boolean small;
  private final Map<EventHour, Long> rowsByHour = new HashMap<>();
  private List<Runnable> waiting = new ArrayList<>();
  private CompletableFuture<?> work = CompletableFuture.completedFuture(true);
  private @Nullable DataFileWriter file;

  /**
   * A shared file is staged, and takes any event hours. Another is for the table, and takes one.
   */
  AsyncFileWriter(
      StagingFiles staging, PeriodId period, int number, boolean shared, boolean small) {
    this.staging = staging;
    this.period = period;
    this.number = number;
    this.shared = shared;
    this.small = small;
  }

  boolean isShared() {
    return shared;
  }

  int hours() {
    return rowsByHour.size();
  }

  void addHour(EventHour hour) {
    rowsByHour.put(hour, 0L);
  }

  /** Queues rows of one event hour for the next {@link #dispatch}. */
  void add(EventHour hour, RowBatch rows) {
    rowsByHour.merge(hour, (long) rows.size(), Long::sum);
    if (staging.isWritten() && rows.size() > 0) {
      waiting.add(() -> write(hour, rows));
    }
  }

  /** Hands the queued rows to the workers, and returns the work so far. */
  CompletableFuture<?> dispatch() {
    if (!waiting.isEmpty()) {
      List<Runnable> writes = waiting;
      waiting = new ArrayList<>();
      work = work.thenRunAsync(() -> writes.forEach(Runnable::run), Workers.pool());
    }
    return work;
  }

  Future<StagedFile> finish() {
    CompletableFuture<StagedFile> finished =
        work.thenApplyAsync(
            done -> new StagedFile(number, file == null ? 0 : file.finish().size(), rowsByHour),
            Workers.pool());
    work = finished;
    return finished;
  }

  void abandon() {
    Workers.awaitQuietly(work);
    if (file != null) {
      file.close();
    }
  }

  private void write(EventHour hour, RowBatch rows) {
    if (file == null) {
      file =
          shared
              ? staging.orc().createStaged(staging.stagedFile(number))
              : staging.orc().createForTable(staging.tableFile(period, hour), small);
    }
    if (shared) {
      ((OrcFileWriter) file).write(rows, List.of(hour.digits(), period.digits(), number));
    } else {
      file.write(rows, period);
    }
  }
}
