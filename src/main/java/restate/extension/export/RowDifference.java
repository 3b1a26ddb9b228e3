package restate.extension.export;

import com.google.common.collect.RangeSet;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import restate.extension.DerivedTable;
import restate.hive.HiveSession;
import restate.hive.ResultSink;
import restate.stage.TemporaryFiles;

/**
 * The rows in which a serving table differs from its rollup, within some times. Rows are matched by
 * a 64-bit hash, so the heap holds 40 bytes for each and the rows themselves go to temporary files.
 * A changed row is both stale and missing.
 */
final class RowDifference implements AutoCloseable {
  private static final HashFunction HASH = Hashing.farmHashFingerprint64();

  private final ServingTable table;
  private final RangeSet<Instant> times;
  private final RowSpool stale = new RowSpool();
  private final RowSpool missing = new RowSpool();
  private final RowSpool servedKeys = new RowSpool();
  private long wantedSum;

  RowDifference(ServingTable table, RangeSet<Instant> times) throws IOException {
    this.table = table;
    this.times = times;
  }

  /** Reads both sides, and changes neither. */
  void find(DerivedTable rollup, Supplier<HiveSession> hive) throws SQLException, IOException {
    if (times.isEmpty()) {
      return;
    }
    LongStream.Builder rowHashes = LongStream.builder();
    LongStream.Builder keyHashes = LongStream.builder();
    table.read(
        times,
        row -> {
          byte[] key = RowSpool.line(row.subList(0, table.keyWidth()));
          rowHashes.add(hash(RowSpool.line(row)));
          keyHashes.add(hash(key));
          servedKeys.add(key);
        });
    long[] served = rowHashes.build().toArray();
    long[] present = sortedWithoutSharedKeys(served, keyHashes.build().toArray());
    BitSet matched = new BitSet(present.length);
    rollup.read(
        hive.get(),
        times,
        new ResultSink() {
          @Override
          public void row(List<@Nullable Object> values) {
            byte[] line = spell(values);
            long hash = hash(line);
            wantedSum += hash;
            int at = Arrays.binarySearch(present, hash);
            if (at >= 0) {
              matched.set(at);
              return;
            }
            try {
              missing.add(line);
            } catch (IOException e) {
              throw TemporaryFiles.failure(e);
            }
          }
        });
    if (matched.cardinality() < served.length) {
      PrimitiveIterator.OfLong row = Arrays.stream(served).iterator();
      servedKeys.forEach(
          key -> {
            int at = Arrays.binarySearch(present, row.nextLong());
            if (at < 0 || !matched.get(at)) {
              stale.add(RowSpool.line(key));
            }
          });
    }
  }

  /** Returns the keys of the rows that the rollup does not have. */
  RowSpool stale() {
    return stale;
  }

  /** Returns the rollup's rows that the serving table does not have. */
  RowSpool missing() {
    return missing;
  }

  boolean isEmpty() {
    return stale.size() + missing.size() == 0;
  }

  /** Reads the serving table again, and returns true if it now has the rollup's rows. */
  boolean isGone() throws SQLException, IOException {
    long[] sum = {0};
    table.read(times, row -> sum[0] += hash(RowSpool.line(row)));
    return sum[0] == wantedSum;
  }

  @Override
  public void close() throws IOException {
    try (stale;
        servedKeys) {
      missing.close();
    }
  }

  /** Rows that share a key are left out, because a delete by key takes them all. */
  private static long[] sortedWithoutSharedKeys(long[] rows, long[] keys) {
    long[] sorted = keys.clone();
    Arrays.sort(sorted);
    long[] repeated =
        IntStream.range(1, sorted.length)
            .filter(at -> sorted[at] == sorted[at - 1])
            .mapToLong(at -> sorted[at])
            .toArray();
    int kept = 0;
    for (int at = 0; at < rows.length; at++) {
      sorted[kept] = rows[at];
      kept += Arrays.binarySearch(repeated, keys[at]) < 0 ? 1 : 0;
    }
    Arrays.sort(sorted, 0, kept);
    return kept == sorted.length ? sorted : Arrays.copyOf(sorted, kept);
  }

  private byte[] spell(List<@Nullable Object> values) {
    List<@Nullable String> row = new ArrayList<>(values.size());
    for (ExportColumn column : table.columns()) {
      row.add(column.fromHive(values.get(row.size())));
    }
    return RowSpool.line(row);
  }

  private static long hash(byte[] line) {
    return HASH.hashBytes(line).asLong();
  }
}
