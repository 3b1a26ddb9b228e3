package restate.datafile.parquet;

import java.util.Arrays;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/** The distinct values of a column chunk, for as long as they are few. */
final class ChunkDictionary {
  private static final int MOST_ENTRIES = 4096;
  private static final int MOST_BYTES = 256 * 1024;
  private static final long MIXER = 0x9e3779b97f4a7c15L;

  private final PlainValues entries;
  private int[] offsets = new int[4];

  /** An open hash table of each entry's id plus one. It is at most a quarter full. */
  private char[] slots = new char[4 * offsets.length];

  ChunkDictionary(PrimitiveType type) {
    this.entries = new PlainValues(type);
  }

  PlainValues entries() {
    return entries;
  }

  long memory() {
    return entries.bytes().length
        + (long) Integer.BYTES * offsets.length
        + (long) Character.BYTES * slots.length;
  }

  /**
   * Returns the id of each value. If a dictionary does not pay for them, returns null and keeps the
   * entries that it had. It must then encode no more.
   */
  char @Nullable [] encode(PlainValues values) {
    int countBefore = entries.count();
    int sizeBefore = entries.size();
    char[] ids = new char[values.count()];
    int done = 0;
    for (int at = 0; done < ids.length && !isFull(); done++) {
      int length = values.lengthAt(at);
      ids[done] = idOf(values, at, length);
      at += length;
    }
    if (done == ids.length && entries.size() - sizeBefore + 2L * ids.length < values.size()) {
      return ids;
    }
    entries.truncate(countBefore, sizeBefore);
    return null;
  }

  private boolean isFull() {
    return entries.count() == MOST_ENTRIES || entries.size() > MOST_BYTES;
  }

  private char idOf(PlainValues values, int offset, int length) {
    int slot = find(values.bytes(), offset, length);
    if (slots[slot] != 0) {
      return (char) (slots[slot] - 1);
    }
    int id = entries.count();
    offsets[id] = entries.size();
    entries.add(values, offset, length);
    slots[slot] = (char) (id + 1);
    if (entries.count() == offsets.length && !isFull()) {
      grow();
    }
    return (char) id;
  }

  /** Returns the slot that has the value, or the empty one where it belongs. */
  private int find(byte[] bytes, int offset, int length) {
    long hash = 0;
    for (int at = 0; at < length; at += Long.BYTES) {
      hash =
          (Long.rotateLeft(hash, 29) ^ PlainValues.firstBytes(bytes, offset + at, length - at))
              * MIXER;
    }
    int mask = slots.length - 1;
    int slot = (int) (hash >>> Long.numberOfLeadingZeros(mask));
    while (slots[slot] != 0 && !is(offsets[slots[slot] - 1], bytes, offset, length)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  /** Texts of different lengths differ in their first word, so neither is read past its end. */
  private boolean is(int entry, byte[] bytes, int offset, int length) {
    for (int at = 0; at < length; at += Long.BYTES) {
      if (PlainValues.firstBytes(entries.bytes(), entry + at, length - at)
          != PlainValues.firstBytes(bytes, offset + at, length - at)) {
        return false;
      }
    }
    return true;
  }

  private void grow() {
    offsets = Arrays.copyOf(offsets, 4 * offsets.length);
    slots = new char[4 * offsets.length];
    for (int id = 0; id < entries.count(); id++) {
      slots[find(entries.bytes(), offsets[id], entries.lengthAt(offsets[id]))] = (char) (id + 1);
    }
  }
}
