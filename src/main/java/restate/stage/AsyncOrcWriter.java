package restate.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.PackedRows;
import restate.model.ProcessTime;
import restate.storage.Workers;

/** One file of a period. Its work is done by the workers, in the order in which it was given. */
final class AsyncOrcWriter {
  private final int number;
  private final ProcessTime period;
  private final Optional<EventHour> only;
  private final StagingFiles staging;
  private final List<RowBuffer> waiting = new ArrayList<>();
  private CompletableFuture<?> work = CompletableFuture.completedFuture(true);
  private @Nullable OrcFileWriter file;
  private int hours;

  /** With an hour, it is a file of the table itself. Without, it is one for an INSERT to read. */
  AsyncOrcWriter(int number, ProcessTime period, Optional<EventHour> only, StagingFiles staging) {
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

  RowBuffer newParcel(EventHour hour) {
    RowBuffer buffer = new RowBuffer(hour);
    waiting.add(buffer);
    return buffer;
  }

  /** Hands the parcels over. Their plain rows, if any, are among these. */
  CompletableFuture<?> dispatch(@Nullable PackedRows rows) {
    if (!waiting.isEmpty() && staging.isWritten()) {
      List<RowBuffer> parcels = List.copyOf(waiting);
      work = work.thenRunAsync(() -> write(parcels, rows), Workers.pool());
    }
    waiting.clear();
    return work;
  }

  Future<StagedFile> finish() {
    CompletableFuture<StagedFile> finished =
        work.thenApplyAsync(
            done -> new StagedFile(number, hours, file == null ? 0 : file.finish()),
            Workers.pool());
    work = finished;
    return finished;
  }

  /** Whether its rows have yet to be sorted into files of the table. */
  boolean isShared() {
    return only.isEmpty();
  }

  void abandon() {
    Workers.awaitQuietly(work);
    if (file != null) {
      file.abandon();
    }
  }

  private void write(List<RowBuffer> parcels, @Nullable PackedRows rows) {
    if (file == null) {
      file =
          only.map(hour -> staging.orc().createForTable(staging.tableFile(period, hour)))
              .orElseGet(() -> staging.orc().createStaged(staging.stagedFile(number)));
    }
    VectorBatch batch = staging.borrowBatch();
    for (RowBuffer buffer : parcels) {
      List<Object> keys =
          isShared() ? List.of(buffer.hour.digits(), period.digits(), number) : List.of();
      batch.write(buffer, rows, keys, file);
    }
    staging.giveBack(batch);
  }
}
