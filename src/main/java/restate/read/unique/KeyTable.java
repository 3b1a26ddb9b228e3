package restate.read.unique;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntUnaryOperator;
import restate.storage.HashBuckets;

/** The distinct keys of one bucket. A hash only finds candidates, and the bytes decide. */
final class KeyTable {
  /** Stands for the row of a key that comes from a stored section. */
  static final long STORED = -1;

  private final IntUnaryOperator spread;
  private ByteBuffer keys = ByteBuffer.allocate(64);
  private int[] starts = new int[8];
  private long[] rows = new long[8];

  /** Each slot has a key's hash in its high half, and its index plus one in its low half. */
  private long[] slots = new long[16];

  private final BitSet repeated = new BitSet();
  private int size;

  KeyTable() {
    this(IntUnaryOperator.identity());
  }

  /** A test passes a function that makes hashes collide. */
  KeyTable(IntUnaryOperator spread) {
    this.spread = spread;
  }

  /** Adds a key with the first row that has it. Returns false if it is there already. */
  @CanIgnoreReturnValue
  boolean add(byte[] bytes, int offset, int length, long row) {
    int hash = hash(bytes, offset, length);
    int slot = find(hash, bytes, offset, length);
    if (slots[slot] != 0) {
      return false;
    }
    if (keys.remaining() < Integer.BYTES + length) {
      keys = ByteBuffer.allocate(2 * (keys.position() + Integer.BYTES + length)).put(keys.flip());
    }
    starts[size] = keys.position();
    rows[size] = row;
    keys.putInt(length).put(bytes, offset, length);
    slots[slot] = (long) hash << Integer.SIZE | ++size;
    if (size == starts.length) {
      grow();
    }
    return true;
  }

  /** Returns true if a key that has been added came from a stored section. */
  boolean isStored(byte[] bytes, int offset, int length) {
    return rows[(int) slots[find(hash(bytes, offset, length), bytes, offset, length)] - 1]
        == STORED;
  }

  /** Returns the keys of a section, which {@link #section} has returned before. */
  static KeyTable of(ByteBuffer section) {
    KeyTable table = new KeyTable();
    forEach(section, table::add);
    return table;
  }

  /** Marks the keys that an earlier period's section also has. */
  @CanIgnoreReturnValue
  KeyTable markRepeated(ByteBuffer section) {
    forEach(
        section,
        (bytes, offset, length, row) -> {
          long slot = slots[find(hash(bytes, offset, length), bytes, offset, length)];
          if (slot != 0) {
            repeated.set((int) slot - 1);
          }
        });
    return this;
  }

  /** Visits the marked keys in the order in which they were added, each with its first row. */
  void forEachRepeated(HashBuckets.Visitor visitor) {
    for (int index = repeated.nextSetBit(0); index >= 0; index = repeated.nextSetBit(index + 1)) {
      int start = starts[index];
      visitor.visit(keys.array(), start + Integer.BYTES, keys.getInt(start), rows[index]);
    }
  }

  /** Returns the keys in the order in which they were added, each after its length. */
  ByteBuffer section() {
    return keys.duplicate().flip();
  }

  private static void forEach(ByteBuffer section, HashBuckets.Visitor visitor) {
    int base = section.arrayOffset();
    for (int at = 0; at < section.limit(); ) {
      int length = section.getInt(at);
      visitor.visit(section.array(), base + at + Integer.BYTES, length, STORED);
      at += Integer.BYTES + length;
    }
  }

  private int hash(byte[] bytes, int offset, int length) {
    return spread.applyAsInt((int) HashBuckets.hash(bytes, offset, length));
  }

  /** Returns the slot that has the key, or else the free slot that it would take. */
  private int find(int hash, byte[] bytes, int offset, int length) {
    for (int slot = hash & (slots.length - 1); ; slot = (slot + 1) & (slots.length - 1)) {
      if (slots[slot] == 0
          || ((int) (slots[slot] >>> Integer.SIZE) == hash
              && isKey((int) slots[slot] - 1, bytes, offset, length))) {
        return slot;
      }
    }
  }

  private boolean isKey(int index, byte[] bytes, int offset, int length) {
    int from = starts[index] + Integer.BYTES;
    return Arrays.equals(
        keys.array(), from, from + keys.getInt(starts[index]), bytes, offset, offset + length);
  }

  private void grow() {
    starts = Arrays.copyOf(starts, 2 * size);
    rows = Arrays.copyOf(rows, 2 * size);
    long[] old = slots;
    slots = new long[4 * size];
    for (long entry : old) {
      int slot = (int) (entry >>> Integer.SIZE) & (slots.length - 1);
      while (entry != 0 && slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] |= entry;
    }
  }
}
