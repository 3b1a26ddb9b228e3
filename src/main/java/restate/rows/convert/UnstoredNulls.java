package restate.rows.convert;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import restate.model.PackedRows;
import restate.model.ReadSpec;

/** Counts the nulls that one file's rows have in its unstored columns, which no sink sees. */
final class UnstoredNulls {
  private final List<String> names;
  private final int[] columns;
  private final long[] counts;

  UnstoredNulls(ReadSpec readSpec) {
    this.names = readSpec.mapping().unstored();
    this.columns = names.stream().mapToInt(readSpec.names()::indexOf).toArray();
    this.counts = new long[columns.length];
  }

  /** Adds a row that has values in these columns of the read spec. */
  void add(BitSet filled) {
    for (int at = 0; at < columns.length; at++) {
      counts[at] += filled.get(columns[at]) ? 0 : 1;
    }
  }

  /** Adds consecutive rows of a batch. */
  void add(IntFunction<PackedRows.Vector> vectors, int first, int count) {
    for (int at = 0; at < columns.length; at++) {
      boolean[] nulls = vectors.apply(columns[at]).nulls();
      for (int row = first; nulls != null && row < first + count; row++) {
        counts[at] += nulls[row] ? 1 : 0;
      }
    }
  }

  /** Leaves out the columns that have none. */
  Map<String, Long> byName() {
    Map<String, Long> found = new TreeMap<>();
    for (int at = 0; at < counts.length; at++) {
      if (counts[at] > 0) {
        found.put(names.get(at), counts[at]);
      }
    }
    return found;
  }
}
