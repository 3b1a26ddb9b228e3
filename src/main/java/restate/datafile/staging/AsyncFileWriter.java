package restate.datafile.staging;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import restate.datafile.orc.OrcFileWriter;
import restate.datafile.orc.VectorBatch;
import restate.model.EventHour;
import restate.model.PackedRows;
import restate.model.PeriodId;
import restate.model.RowBatch;
import restate.storage.Workers;

/** Writes one ORC file of a period on the worker threads, in the order of dispatch. */
final class AsyncFileWriter {
  private final int number;
  private final PeriodId period;
  private final Optional<EventHour> only;
  private final StagingFiles staging;
  private final List<RowBuffer> waiting = new ArrayList<>();
  private CompletableFuture<?> work = CompletableFuture.completedFuture(true);
  private @Nullable OrcFileWriter file;
  private int hours;
  private final boolean small;
  private final Map<EventHour, Long> rowsByHour = new HashMap<>();

  /** Writes a file for the table if an hour is given, and otherwise one for an INSERT to read. */
  AsyncFileWriter(
      int number, PeriodId period, Optional<EventHour> only, StagingFiles staging, boolean small) {
    this.small = small;
    this.number = number;
    this.period = period;
    this.only = only;
    this.staging = staging;
  }

  int hours() {
    return hours;
  }

  void addHour() {
    hours++;
  }

  RowBuffer newBuffer(EventHour hour) {
    RowBuffer buffer = new RowBuffer(hour);
    waiting.add(buffer);
    return buffer;
  }

  /** Hands the waiting buffers to the workers. Their row numbers refer to the given packed rows. */
  CompletableFuture<?> dispatch(@Nullable PackedRows rows) {
    waiting.forEach(buffer -> rowsByHour.merge(buffer.hour, (long) buffer.size(), Long::sum));
    if (!waiting.isEmpty() && staging.isWritten()) {
      List<RowBuffer> buffers = List.copyOf(waiting);
      work = work.thenRunAsync(() -> write(buffers, rows), Workers.pool());
    }
    waiting.clear();
    return work;
  }

  Future<StagedFile> finish() {
    CompletableFuture<StagedFile> finished =
        work.thenApplyAsync(
            done -> new StagedFile(number, hours, file == null ? 0 : file.finish(), rowsByHour),
            Workers.pool());
    work = finished;
    return finished;
  }

  /** Returns true if the file is not a table file for a single event hour. */
  boolean isShared() {
    return only.isEmpty();
  }

  void abandon() {
    Workers.awaitQuietly(work);
    if (file != null) {
      file.abandon();
    }
  }

  private void write(List<RowBuffer> buffers, @Nullable PackedRows rows) {
    if (file == null) {
      file =
          only.map(hour -> staging.orc().createForTable(staging.tableFile(period, hour), small))
              .orElseGet(() -> staging.orc().createStaged(staging.stagedFile(number)));
    }
    VectorBatch batch = staging.borrowBatch();
    for (RowBuffer buffer : buffers) {
      List<Object> keys =
          isShared() ? List.of(buffer.hour.digits(), period.digits(), number) : List.of();
      for (RowBatch some : buffer.batches(rows)) {
        batch.write(some, keys, file);
      }
    }
    staging.giveBack(batch);
  }
}
