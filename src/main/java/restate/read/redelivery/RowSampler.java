package restate.read.redelivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import java.time.Instant;
import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.model.PackedRows;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.rows.compare.RowHasher;
import restate.storage.Json;

/**
 * Passes on one file's records, and takes a sample of its rows. It is the same in every format.
 * Samples are stored, so change the format of {@link SampleStore} when you change a hash.
 */
public final class RowSampler implements RowSink {
  private static final int ROWS_OF_A_PERIOD = 65_536;
  private static final int FEWEST_ROWS = 64;
  private static final int SMALL_FILE_ROWS = 1_024;
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final HashFunction BYTES = Hashing.farmHashFingerprint64();

  private final RowSink next;
  private final int[] valueColumns;
  private final int[] keyColumns;
  private final HashSample.Builder byTime;
  private final HashSample.Builder byKey;
  private boolean hasFractions;

  /**
   * How the files of one period are sampled. Each has a share of the sample by its size.
   *
   * @param columns the columns whose values are compared
   * @param key the columns of {@code unique}, if it is set
   */
  public record Plan(List<String> columns, List<String> key, long bytes, int files) {

    int capacity(long fileBytes) {
      return (int)
          Math.max(
              (double) ROWS_OF_A_PERIOD * Math.min(fileBytes, bytes) / Math.max(bytes, 1),
              Ints.constrainToRange(ROWS_OF_A_PERIOD / files, FEWEST_ROWS, SMALL_FILE_ROWS));
    }
  }

  public RowSampler(Plan plan, long fileBytes, RowShape shape, RowSink next) {
    this.next = next;
    this.valueColumns =
        plan.columns().stream().mapToInt(shape::indexOf).filter(index -> index >= 0).toArray();
    this.keyColumns = plan.key().stream().mapToInt(shape::indexOf).toArray();
    this.byTime = new HashSample.Builder(plan.capacity(fileBytes));
    this.byKey = new HashSample.Builder(plan.capacity(fileBytes));
  }

  public FileSample sample() {
    return new FileSample(byTime.build(), byKey.build(), hasFractions);
  }

  @Override
  public void rows(RowBatch rows) {
    for (int row = 0; row < rows.size(); row++) {
      see(rows, row);
    }
    next.rows(rows);
  }

  @Override
  public void reject(Reject reject) {
    next.reject(reject);
  }

  @Override
  public void dropped() {
    next.dropped();
  }

  private void see(RowBatch rows, int row) {
    long nanos = rows.eventNanos(row);
    if (nanos == RowBatch.NOT_PACKED) {
      Instant eventTime = rows.eventTime(row);
      nanos = eventTime.getEpochSecond() * NANOS_PER_SECOND + eventTime.getNano();
    }
    long time = mix(nanos);
    if (byTime.offer(time)) {
      hasFractions |= nanos % NANOS_PER_SECOND != 0;
      byTime.add(time, values(rows, row));
    }
    long key = 0;
    for (int column : keyColumns) {
      long part = hash(rows, row, column);
      if (part == 0) {
        return;
      }
      key = mix(key + part);
    }
    if (keyColumns.length > 0 && byKey.offer(key)) {
      byKey.add(key, time + values(rows, row));
    }
  }

  private long values(RowBatch rows, int row) {
    long hash = 0;
    for (int column : valueColumns) {
      hash = mix(hash + hash(rows, row, column));
    }
    return hash;
  }

  /** Returns 0 for null and for empty text. */
  private static long hash(RowBatch rows, int row, int column) {
    long span = rows.span(row, column);
    return span == RowBatch.NOT_PACKED
        ? hash(rows.value(row, column))
        : hash(rows.bytes(), PackedRows.start(span), PackedRows.length(span));
  }

  private static long hash(@Nullable Object value) {
    if (value == null) {
      return 0;
    }
    if (value instanceof Long number) {
      return mix(number);
    }
    if (value instanceof Number || value instanceof Boolean || value instanceof Temporal) {
      return mix(value.hashCode());
    }
    byte[] bytes = value instanceof String text ? text.getBytes(UTF_8) : Json.bytes(value);
    return hash(bytes, 0, bytes.length);
  }

  private static long hash(byte[] bytes, int offset, int length) {
    return length == 0 ? 0 : BYTES.hashBytes(bytes, offset, length).asLong();
  }

  /** One step of SplitMix64. It runs for every row, where Guava's hashes would make objects. */
  private static long mix(long value) {
    return RowHasher.mix(value + 0x9e3779b97f4a7c15L);
  }
}
