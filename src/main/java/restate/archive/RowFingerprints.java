package restate.archive;

import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;
import restate.error.Refusal;
import restate.format.InputFile;
import restate.ledger.RetentionCutoffs;
import restate.model.ReadSpec;
import restate.model.Row;
import restate.model.RowShape;
import restate.rows.RowReader;
import restate.storage.Json;

/** The rows of one file as a multiset of 64-bit hashes, which takes 16 bytes for each row. */
public final class RowFingerprints {
  private final long[] inFileOrder;
  private final long[] sorted;
  private BitSet removed = new BitSet();

  private RowFingerprints(long[] inFileOrder) {
    this.inFileOrder = inFileOrder;
    this.sorted = inFileOrder.clone();
    Arrays.sort(sorted);
  }

  /**
   * Hashes a file's rows, leaving out rejects and rows before the retention cut-off. Throws a
   * {@link Refusal} if the file cannot be read.
   */
  static RowFingerprints of(
      InputFile file,
      ReadSpec readSpec,
      RowShape shape,
      RetentionCutoffs cutoffs,
      boolean timesAlone) {
    LongStream.Builder hashes = LongStream.builder();
    RowReader.read(
        file,
        readSpec,
        shape,
        rows -> {
          for (Row row : rows) {
            if (cutoffs.keeps(shape.grain().hourAt(shape.grain().index(row.eventTime())))) {
              hashes.add(
                  Hashing.murmur3_128()
                      .hashBytes(Json.bytes(timesAlone ? row.eventTime() : row.values()))
                      .asLong());
            }
          }
        });
    return new RowFingerprints(hashes.build().toArray());
  }

  /** Returns the number of rows that have not been removed. */
  public int size() {
    return sorted.length - removed.cardinality();
  }

  /** Removes the other's rows if all of them are present, and returns whether they were. */
  public boolean removeIfAllPresent(RowFingerprints other) {
    BitSet trial = (BitSet) removed.clone();
    boolean all = LongStream.of(other.sorted).allMatch(hash -> mark(hash, trial));
    removed = all ? trial : removed;
    return all;
  }

  /** Counts the other's rows that are also present here. */
  long countPresent(RowFingerprints other) {
    BitSet trial = (BitSet) removed.clone();
    return LongStream.of(other.sorted).filter(hash -> mark(hash, trial)).count();
  }

  void removeAnyPresent(RowFingerprints other) {
    LongStream.of(other.sorted).forEach(hash -> mark(hash, removed));
  }

  /** Returns the positions in the file of the rows that have not been removed. */
  BitSet remaining() {
    BitSet used = (BitSet) removed.clone();
    BitSet positions = new BitSet();
    for (int position = 0; position < inFileOrder.length; position++) {
      positions.set(position, mark(inFileOrder[position], used));
    }
    return positions;
  }

  /** Marks one occurrence of the hash that is not marked yet, and returns whether there was one. */
  @CanIgnoreReturnValue
  private boolean mark(long hash, BitSet marked) {
    int low = 0;
    for (int high = sorted.length; low < high; ) {
      int middle = (low + high) >>> 1;
      // Equal hashes are marked from the first on, so the marked ones are all before the others.
      if (sorted[middle] < hash || (sorted[middle] == hash && marked.get(middle))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    boolean found = low < sorted.length && sorted[low] == hash;
    if (found) {
      marked.set(low);
    }
    return found;
  }
}
