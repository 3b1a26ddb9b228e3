package restate.datafile.parquet;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesUtils;

/**
 * Parquet's hybrid of runs and packed bits, for a whole page at once. The numbers are one run if
 * they are all equal. Otherwise they are packed, and shorter runs are left to the page's codec.
 */
final class RunEncoding {
  /** The most that other writers put in one packed run, and so what readers are tested with. */
  private static final int MOST_PACKED = 63 * Byte.SIZE;

  private RunEncoding() {}

  /** Returns a buffer with room for this many numbers, and a few bytes before them. */
  static ByteBuffer allocate(int count, int greatest) {
    int groups = count / Byte.SIZE + 1;
    return ByteBuffer.allocate(groups * bits(greatest) + count / MOST_PACKED + 2 * Long.BYTES)
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  static int bits(int greatest) {
    return Math.max(1, BytesUtils.getWidthFromMaxInt(greatest));
  }

  /** Appends the first numbers, of which there is at least one. */
  @SuppressWarnings("ByteBufferBackingArray") // The buffer comes from allocate.
  static void encode(char[] numbers, int count, int greatest, ByteBuffer out) {
    int bits = bits(greatest);
    if (Arrays.equals(numbers, 0, count - 1, numbers, 1, count)) {
      putVarInt(count << 1, out);
      for (int shift = 0; shift < bits; shift += Byte.SIZE) {
        out.put((byte) (numbers[0] >>> shift));
      }
      return;
    }
    for (int from = 0; from < count; from += MOST_PACKED) {
      int groups = (Math.min(MOST_PACKED, count - from) + Byte.SIZE - 1) / Byte.SIZE;
      putVarInt(groups << 1 | 1, out);
      int end = out.position() + groups * bits;
      pack(numbers, from, Math.min(count, from + MOST_PACKED), bits, out.array(), out.position());
      out.position(end);
    }
  }

  private static void pack(char[] numbers, int from, int to, int bits, byte[] out, int offset) {
    int next = offset;
    long waiting = 0;
    int waitingBits = 0;
    for (int at = from; at < to; at++) {
      waiting |= (long) numbers[at] << waitingBits;
      for (waitingBits += bits; waitingBits >= Byte.SIZE; waitingBits -= Byte.SIZE) {
        out[next++] = (byte) waiting;
        waiting >>>= Byte.SIZE;
      }
    }
    out[next] = (byte) waiting;
  }

  private static void putVarInt(int number, ByteBuffer out) {
    int rest = number;
    for (; rest > Byte.MAX_VALUE; rest >>>= 7) {
      out.put((byte) (rest | Byte.MIN_VALUE));
    }
    out.put((byte) rest);
  }
}
