package restate.read.redelivery;

import com.google.common.primitives.Longs;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * The smallest hashes of a file's rows. A hash starts with that of the row's subject, which is its
 * event time or its key, and ends with that of its values. So two files have the same rows in their
 * samples, and most rows are left out on their subject alone.
 *
 * @param hashes in order
 * @param limit every row whose hash is below this is in the sample
 * @param rows how many rows the sample was taken from
 */
@SuppressWarnings("ArrayRecordComponent") // Samples are neither compared nor copied.
public record HashSample(long[] hashes, long limit, long rows) {
  static final long WHOLE_ROW = -1L;
  static final long SUBJECT = -1L << 28;

  /** Returns the sample of this part of a file together with another. */
  HashSample plus(HashSample other) {
    long common = Math.min(limit, other.limit);
    return new HashSample(
        LongStream.concat(LongStream.of(hashes), LongStream.of(other.hashes))
            .filter(hash -> hash < common)
            .sorted()
            .toArray(),
        common,
        rows + other.rows);
  }

  /** Returns the sample with no more hashes than a {@link Builder} of this capacity may have. */
  HashSample thinnedTo(int capacity) {
    return hashes.length <= 2 * capacity
        ? this
        : plus(new HashSample(new long[0], hashes[capacity], 0));
  }

  /** Returns how many bytes {@link #writeTo} puts. */
  int storedSize() {
    return Integer.BYTES + Long.BYTES * (2 + hashes.length);
  }

  void writeTo(ByteBuffer out) {
    out.putLong(limit).putLong(rows).putInt(hashes.length).asLongBuffer().put(hashes);
    out.position(out.position() + Long.BYTES * hashes.length);
  }

  static HashSample readFrom(ByteBuffer in) {
    long limit = in.getLong();
    long rows = in.getLong();
    long[] hashes = new long[in.getInt()];
    in.asLongBuffer().get(hashes);
    in.position(in.position() + Long.BYTES * hashes.length);
    return new HashSample(hashes, limit, rows);
  }

  /** Collects a sample, which ends up with up to twice as many hashes as its capacity. */
  static final class Builder {
    private final int capacity;
    private long[] hashes = new long[64];
    private int size;
    private long limit = Long.MAX_VALUE;
    private long rows;

    Builder(int capacity) {
      this.capacity = capacity;
    }

    /** Counts a row, and returns whether {@link #add} may keep one with this subject. */
    boolean offer(long subject) {
      rows++;
      return (subject >>> 1 & SUBJECT) < limit;
    }

    void add(long subject, long values) {
      if (size == 2 * capacity) {
        Arrays.sort(hashes, 0, size);
        limit = hashes[capacity];
        while (size > 0 && hashes[size - 1] >= limit) {
          size--;
        }
      }
      long hash = (subject >>> 1 & SUBJECT) | (values & ~SUBJECT);
      if (hash < limit) {
        hashes = Longs.ensureCapacity(hashes, size + 1, size);
        hashes[size++] = hash;
      }
    }

    HashSample build() {
      long[] sorted = Arrays.copyOf(hashes, size);
      Arrays.sort(sorted);
      return new HashSample(sorted, limit, rows);
    }
  }
}
