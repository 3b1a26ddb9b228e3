package restate.datafile.staging;

import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.PackedRows;
import restate.model.PeriodId;
import restate.model.Row;
import restate.model.RowBatch;
import restate.storage.Workers;

/**
 * Sorts one period's rows into files by event hour. Worker threads write the files in parallel.
 *
 * <p>The first event hours seen get a file each, so that one Hive task writes each busy partition.
 * The rest share files, so that thousands of stray hours need few open writers. So do all hours of
 * a small period that an INSERT is to read.
 *
 * <p>The wider the table, the fewer files fit in memory. The last that does takes all further
 * hours, and is split once the others are closed.
 */
public final class PeriodWriter implements AutoCloseable {
  private static final int HOURS_WITH_OWN_FILE = 32;
  private static final long BYTES_PER_DISPATCH = 1024 * 1024;
  private static final long MOST_BYTES_UNDER_WAY =
      Math.min(4L * Workers.COUNT, 32) * BYTES_PER_DISPATCH;

  /** The limit is low because splits share the files that may be open. */
  private static final int SPLITS_AT_ONCE = 2;

  private final StagingFiles staging;
  private final PeriodId period;
  private final int firstNumber;
  private final boolean small;
  private final int mostOpen;
  private final int ownFiles;
  private final int splitsAtOnce;
  private final int hoursPerFile;
  private final List<AsyncFileWriter> slots = new ArrayList<>();
  private final Map<EventHour, Hour> hours = new HashMap<>();
  private final List<Hour> filling = new ArrayList<>();
  private final Deque<Dispatch> underWay = new ArrayDeque<>();
  private @Nullable PackedRows packed;
  private long bytesWaiting;
  private long bytesUnderWay;
  private boolean finished;

  private record Dispatch(Future<?> done, long bytes) {}

  /** Takes the rows of one event hour. */
  public final class Hour {
    private final EventHour hour;
    private final AsyncFileWriter writer;
    private final List<Row> boxed = new ArrayList<>();
    private int[] positions = {};
    private int packedCount;

    private Hour(EventHour hour, AsyncFileWriter writer) {
      this.hour = hour;
      this.writer = writer;
    }

    /** Writes a row. The values must be in table order, and must not be changed afterwards. */
    public void write(@Nullable Object[] values) {
      write(new Row(0, hour.start(), values));
    }

    @SuppressWarnings("ReferenceEquality") // Positions belong to one set of packed rows.
    public void write(RowBatch rows, int row) {
      if (rows instanceof PackedRows.Slice slice) {
        if (slice.all() != packed) {
          dispatch();
          packed = slice.all();
        }
        noteFilling();
        if (packedCount == positions.length) {
          positions = Arrays.copyOf(positions, Math.max(64, 4 * packedCount));
        }
        positions[packedCount++] = slice.position(row);
      } else {
        write(rows.row(row));
      }
    }

    private void write(Row row) {
      noteFilling();
      boxed.add(row);
      bytesWaiting += PackedRows.weight(Arrays.asList(row.values()));
      if (bytesWaiting > BYTES_PER_DISPATCH) {
        dispatch();
      }
    }

    private void noteFilling() {
      if (packedCount == 0 && boxed.isEmpty()) {
        filling.add(this);
      }
    }

    private void drain() {
      if (packed != null) {
        writer.add(hour, new PackedRows.Slice(packed, positions, 0, packedCount, 0));
      }
      writer.add(hour, RowBatch.of(List.copyOf(boxed)));
      boxed.clear();
      positions = new int[0];
      packedCount = 0;
    }
  }

  PeriodWriter(StagingFiles staging, PeriodId period, boolean small) {
    this.small = small;
    this.staging = staging;
    this.period = period;
    this.firstNumber = staging.nextNumber();
    // A plan has as many open files as a real run, and so the same statements.
    this.mostOpen = staging.orc().mostOpenFiles();
    this.ownFiles =
        small && !staging.isForTable() ? 0 : Math.min(HOURS_WITH_OWN_FILE, 3 * mostOpen / 4);
    this.splitsAtOnce = mostOpen > HOURS_WITH_OWN_FILE ? SPLITS_AT_ONCE : 1;
    // A file with no more hours than its split can have open is split in one pass.
    this.hoursPerFile =
        staging.isForTable()
            ? Math.min(staging.hoursPerFile(), mostOpen / splitsAtOnce)
            : staging.hoursPerFile();
  }

  /** Returns the output for an event hour. */
  public Hour open(EventHour hour) {
    return hours.computeIfAbsent(hour, this::create);
  }

  private Hour create(EventHour hour) {
    if (slots.size() <= ownFiles
        || (slots.size() < mostOpen && slots.get(slots.size() - 1).hours() == hoursPerFile)) {
      boolean shared = !staging.isForTable() || slots.size() >= ownFiles;
      slots.add(new AsyncFileWriter(staging, period, firstNumber + slots.size(), shared, small));
    }
    AsyncFileWriter writer = slots.get(slots.size() - 1);
    writer.addHour(hour);
    return new Hour(hour, writer);
  }

  public void finish() {
    dispatch();
    List<Future<StagedFile>> closing = slots.stream().map(AsyncFileWriter::finish).toList();
    List<StagedFile> files = new ArrayList<>();
    List<StagedFile> shared = new ArrayList<>();
    for (int i = 0; i < slots.size(); i++) {
      StagedFile file = Workers.await(closing.get(i));
      boolean split =
          staging.isForTable() ? slots.get(i).isShared() : file.eventHours() > hoursPerFile;
      (split ? shared : files).add(file);
    }
    for (List<StagedFile> some : Lists.partition(shared, splitsAtOnce)) {
      Workers.map(some, file -> HourSplitter.split(staging, period, file, mostOpen / splitsAtOnce))
          .forEach(files::addAll);
    }
    staging.add(period, files);
    finished = true;
  }

  /** Removes the files of a period that was not finished. */
  @Override
  public void close() {
    if (!finished) {
      slots.forEach(AsyncFileWriter::abandon);
      staging.discardTableFiles(period);
    }
  }

  private void dispatch() {
    long bytes = bytesWaiting + (packed == null ? 0 : packed.memory());
    filling.forEach(Hour::drain);
    filling.clear();
    CompletableFuture<?> done =
        CompletableFuture.allOf(
            slots.stream().map(AsyncFileWriter::dispatch).toArray(CompletableFuture<?>[]::new));
    bytesWaiting = 0;
    underWay.add(new Dispatch(done, bytes));
    bytesUnderWay += bytes;
    while (bytesUnderWay > MOST_BYTES_UNDER_WAY) {
      Dispatch oldest = underWay.remove();
      bytesUnderWay -= oldest.bytes();
      Workers.await(oldest.done());
    }
  }
}
