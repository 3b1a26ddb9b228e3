package restate.extension.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.RangeSet;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** The hashes of a serving table's rows, with a mark on each that the rollup has too. */
final class ServedHashes {
  private final long[] inOrder;
  private final long[] sorted;
  private final BitSet matched = new BitSet();

  private ServedHashes(long[] rows, long[] keys) {
    this.inOrder = rows;
    this.sorted = sortedWithoutSharedKeys(rows, keys);
  }

  /** Reads the rows at these times, and adds their keys to the spool in the same order. */
  static ServedHashes read(ServingTable table, RangeSet<Instant> times, RowSpool keys) {
    LongStream.Builder rowHashes = LongStream.builder();
    LongStream.Builder keyHashes = LongStream.builder();
    try {
      table.read(
          times,
          row -> {
            String key = RowSpool.line(row.subList(0, table.keyWidth()));
            rowHashes.add(hash(RowSpool.line(row)));
            keyHashes.add(hash(key));
            keys.add(key);
          });
    } catch (SQLException | IOException e) {
      throw new UncheckedExportException(e);
    }
    return new ServedHashes(rowHashes.build().toArray(), keyHashes.build().toArray());
  }

  static long hash(String line) {
    return Hashing.farmHashFingerprint64().hashString(line, UTF_8).asLong();
  }

  /** Marks the row that has this hash. Returns false if there is none. */
  boolean match(long hash) {
    int at = Arrays.binarySearch(sorted, hash);
    if (at >= 0) {
      matched.set(at);
    }
    return at >= 0;
  }

  /** Returns the places, counted from 0 as the rows were read, of those that are not marked. */
  BitSet unmatchedRows() {
    BitSet rows = new BitSet();
    if (matched.isEmpty()) {
      rows.set(0, inOrder.length);
    } else if (matched.cardinality() < inOrder.length) {
      for (int row = 0; row < inOrder.length; row++) {
        int at = Arrays.binarySearch(sorted, inOrder[row]);
        rows.set(row, at < 0 || !matched.get(at));
      }
    }
    return rows;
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
}
