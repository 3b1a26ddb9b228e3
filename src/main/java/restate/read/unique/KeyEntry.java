package restate.read.unique;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import restate.storage.HashBuckets;

/**
 * A movable view of a key and its value, as they are collected and stored. The value is a record's
 * {@link Rank} if the last record is kept, and otherwise a hash of its row. Each of the two follows
 * its length. The key's length is inverted if there is a value, which an old file's keys lack.
 */
final class KeyEntry {
  private ByteBuffer source = ByteBuffer.allocate(0);
  private int key;
  private int keyEnd;
  private int value;
  private int end;

  /** Visits a section's entries. The view is valid only during the call. */
  static void forEachIn(ByteBuffer section, Consumer<KeyEntry> visitor) {
    KeyEntry entry = new KeyEntry();
    int end = section.arrayOffset() + section.limit();
    for (int at = section.arrayOffset(); at < end; at = entry.end) {
      visitor.accept(entry.at(section.array(), at));
    }
  }

  static int size(int keyLength, int valueLength) {
    return 2 * Integer.BYTES + keyLength + valueLength;
  }

  static void put(ByteBuffer target, byte[] key, int keyLength, byte[] value, int valueLength) {
    target.putInt(~keyLength).put(key, 0, keyLength).putInt(valueLength).put(value, 0, valueLength);
  }

  /** Moves the view to the entry that starts at this offset. */
  KeyEntry at(byte[] bytes, int offset) {
    source = source.array() == bytes ? source : ByteBuffer.wrap(bytes);
    int length = source.getInt(offset);
    boolean hasValue = length < 0;
    key = offset + Integer.BYTES;
    keyEnd = key + (hasValue ? ~length : length);
    value = hasValue ? keyEnd + Integer.BYTES : keyEnd;
    end = hasValue ? value + source.getInt(keyEnd) : keyEnd;
    return this;
  }

  long hash() {
    return HashBuckets.hash(source.array(), key, keyEnd - key);
  }

  boolean hasKey(byte[] other) {
    return Arrays.equals(source.array(), key, keyEnd, other, 0, other.length);
  }

  boolean isDelete() {
    return value < end && Rank.isDeleted(source.get(value));
  }

  byte[] key() {
    return Arrays.copyOfRange(source.array(), key, keyEnd);
  }

  byte[] value() {
    return Arrays.copyOfRange(source.array(), value, end);
  }

  void copyTo(ByteBuffer target) {
    int start = key - Integer.BYTES;
    target.put(source.array(), start, end - start);
  }
}
