package restate.rows.compare;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import restate.storage.HashBuckets;

/**
 * A multiset of rows, each known by its hash and by its position in the order of adding. The hashes
 * spill to a temporary file, so the heap holds one bit for each row, and one bucket at a time.
 */
public final class RowSet implements LongConsumer, AutoCloseable {
  private final HashBuckets buckets = new HashBuckets();
  private final ByteBuffer entry = ByteBuffer.allocate(Long.BYTES);
  private final BitSet removed = new BitSet();
  private int added;

  /**
   * The positions of the rows that each set has beyond the other. Of equal rows, the earliest are
   * the surplus.
   */
  public record Difference(BitSet onlyHere, BitSet onlyThere) {}

  private interface Visitor {
    void visit(long hash, int position);
  }

  /** Returns the set of the hashes that the source gives. */
  public static RowSet of(Consumer<LongConsumer> source) {
    RowSet rows = new RowSet();
    try {
      source.accept(rows);
      return rows;
    } catch (RuntimeException e) {
      rows.close();
      throw e;
    }
  }

  @Override
  public void accept(long hash) {
    buckets.add(entry.putLong(0, hash).array(), Long.BYTES, added);
    added = Math.incrementExact(added);
  }

  /** Returns the number of rows that have not been removed. */
  public int size() {
    return added - removed.cardinality();
  }

  /** Returns the positions of the rows that have not been removed. */
  public BitSet positions() {
    return complement(removed);
  }

  /** Leaves the rows at these positions out of all later comparisons. */
  public void remove(BitSet positions) {
    removed.or(positions);
  }

  /** Removes the rows at all other positions. */
  public void retain(BitSet positions) {
    remove(complement(positions));
  }

  public Difference compare(RowSet other) {
    Difference found = new Difference(new BitSet(), new BitSet());
    for (int bucket = 0; bucket < HashBuckets.COUNT; bucket++) {
      long[] here = sorted(bucket);
      long[] there = other.sorted(bucket);
      mark(bucket, surplus(here, there), Multiset::remove, found.onlyHere());
      other.mark(bucket, surplus(there, here), Multiset::remove, found.onlyThere());
    }
    return found;
  }

  /** Returns the positions of all rows that occur more than once. */
  public BitSet repeated() {
    BitSet found = new BitSet();
    for (int bucket = 0; bucket < HashBuckets.COUNT; bucket++) {
      long[] all = sorted(bucket);
      Multiset<Long> repeats = HashMultiset.create();
      IntStream.range(1, all.length)
          .filter(at -> all[at] == all[at - 1])
          .forEach(at -> repeats.add(all[at]));
      mark(bucket, repeats, Multiset::contains, found);
    }
    return found;
  }

  @Override
  public void close() {
    buckets.close();
  }

  /** Returns what the first sorted array has beyond the second. */
  private static Multiset<Long> surplus(long[] first, long[] second) {
    Multiset<Long> surplus = HashMultiset.create();
    int next = 0;
    for (long hash : first) {
      while (next < second.length && second[next] < hash) {
        next++;
      }
      if (next < second.length && second[next] == hash) {
        next++;
      } else {
        surplus.add(hash);
      }
    }
    return surplus;
  }

  private void mark(
      int bucket,
      Multiset<Long> hashes,
      BiPredicate<Multiset<Long>, Long> takes,
      BitSet positions) {
    if (!hashes.isEmpty()) {
      forEach(bucket, (hash, position) -> positions.set(position, takes.test(hashes, hash)));
    }
  }

  private long[] sorted(int bucket) {
    LongStream.Builder hashes = LongStream.builder();
    forEach(bucket, (hash, position) -> hashes.add(hash));
    return hashes.build().sorted().toArray();
  }

  private void forEach(int bucket, Visitor visitor) {
    buckets.forEach(
        bucket,
        (bytes, offset, length, position) -> {
          if (!removed.get((int) position)) {
            visitor.visit(ByteBuffer.wrap(bytes).getLong(offset), (int) position);
          }
        });
  }

  private BitSet complement(BitSet positions) {
    BitSet others = (BitSet) positions.clone();
    others.flip(0, added);
    return others;
  }
}
