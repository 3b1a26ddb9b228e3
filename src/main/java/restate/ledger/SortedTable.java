package restate.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Preconditions;
import com.google.common.primitives.Ints;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A sorted map in one byte array, in which a key can be found without decoding the rest. */
final class SortedTable {
  static final SortedTable EMPTY = new SortedTable(ByteBuffer.allocate(2 * Integer.BYTES));

  private final ByteBuffer buffer;
  private final byte[] bytes;
  private final int size;
  private final int offsets;
  private final int data;

  /** Reads a count, the offsets of each key and value and of the end, and then their bytes. */
  SortedTable(ByteBuffer buffer) {
    Preconditions.checkArgument(buffer.arrayOffset() == 0);
    this.buffer = buffer;
    this.bytes = buffer.array();
    this.size = buffer.getInt();
    this.offsets = buffer.position();
    this.data = offsets + (2 * size + 1) * Integer.BYTES;
    buffer.position(at(2 * size));
  }

  int size() {
    return size;
  }

  String key(int index) {
    return new String(bytes, at(2 * index), at(2 * index + 1) - at(2 * index), UTF_8);
  }

  Stream<String> keys() {
    return IntStream.range(0, size).mapToObj(this::key);
  }

  ByteBuffer value(int index) {
    return buffer.slice(at(2 * index + 1), at(2 * index + 2) - at(2 * index + 1));
  }

  Optional<ByteBuffer> get(String key) {
    byte[] wanted = key.getBytes(UTF_8);
    int index = firstNotBefore(wanted);
    return index < size && compare(index, wanted) == 0
        ? Optional.of(value(index))
        : Optional.empty();
  }

  /** Writes this table with the given values added or replaced. */
  void write(Map<String, byte[]> changes, DataOutputStream out) throws IOException {
    SortedMap<byte[], byte[]> sorted = new TreeMap<>(Arrays::compareUnsigned);
    changes.forEach((key, value) -> sorted.put(key.getBytes(UTF_8), value));
    List<ByteBuffer> parts = new ArrayList<>();
    int index = 0;
    for (Map.Entry<byte[], byte[]> change : sorted.entrySet()) {
      for (; index < size && compare(index, change.getKey()) <= 0; index++) {
        if (compare(index, change.getKey()) < 0) {
          addRow(index, parts);
        }
      }
      parts.add(ByteBuffer.wrap(change.getKey()));
      parts.add(ByteBuffer.wrap(change.getValue()));
    }
    for (; index < size; index++) {
      addRow(index, parts);
    }
    out.writeInt(parts.size() / 2);
    int offset = 0;
    for (ByteBuffer part : parts) {
      out.writeInt(offset);
      offset = Math.addExact(offset, part.remaining());
    }
    out.writeInt(offset);
    for (ByteBuffer part : parts) {
      out.write(part.array(), part.arrayOffset(), part.remaining());
    }
  }

  private void addRow(int index, List<ByteBuffer> parts) {
    parts.add(buffer.slice(at(2 * index), at(2 * index + 1) - at(2 * index)));
    parts.add(value(index));
  }

  private int firstNotBefore(byte[] key) {
    int low = 0;
    for (int high = size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (compare(middle, key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int compare(int index, byte[] key) {
    // In a run of one second, this loop is ready much sooner than the JDK's vectorized one.
    int from = at(2 * index);
    int length = at(2 * index + 1) - from;
    for (int i = 0; i < length && i < key.length; i++) {
      if (bytes[from + i] != key[i]) {
        return (bytes[from + i] & 0xff) - (key[i] & 0xff);
      }
    }
    return length - key.length;
  }

  private int at(int part) {
    int at = offsets + part * Integer.BYTES;
    return data + Ints.fromBytes(bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]);
  }
}
