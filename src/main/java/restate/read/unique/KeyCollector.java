package restate.read.unique;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.PackedRows;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.UniqueKey;

/** Passes on the key of each row, with the row's position among those that it has seen. */
public final class KeyCollector implements RowSink {
  private final Keys keys;
  private final int[] columns;

  private ByteBuffer key = ByteBuffer.allocate(256);
  private long rows;

  /** Takes keys in the order of their rows. The bytes are valid only during the call. */
  public interface Keys {
    void add(byte[] key, int length, long row);
  }

  public KeyCollector(List<String> names, RowShape shape, Keys keys) {
    this.keys = keys;
    checkColumns(names, shape);
    this.columns = names.stream().mapToInt(shape::indexOf).toArray();
  }

  @Override
  public void rows(RowBatch batch) {
    for (int row = 0; row < batch.size(); row++) {
      boolean whole = true;
      key.clear();
      for (int column : columns) {
        long span = batch.span(row, column);
        if (span == RowBatch.NOT_PACKED) {
          whole &= append(batch.value(row, column));
        } else {
          append(batch.bytes(), PackedRows.start(span), PackedRows.length(span));
        }
      }
      finish(whole);
    }
  }

  public long rowCount() {
    return rows;
  }

  public static void checkColumns(List<String> names, RowShape shape) {
    for (String name : names) {
      if (shape.indexOf(name) < 0) {
        throw new Refusal(
            "Its unique key has the column " + name + ", which the table no longer has.");
      }
    }
  }

  /** Refuses a period whose rows cannot all have a position. */
  public static void checkRowCount(long rows) {
    if (rows > Integer.MAX_VALUE) {
      throw new Refusal(
          "It has more than the "
              + Wording.count(Integer.MAX_VALUE, "row")
              + " that unique allows. Use shorter periods.");
    }
  }

  /** Returns a stored key as text, and also its parts if it can be one of several columns. */
  static List<String> possibleParts(byte[] key) {
    List<String> parts = new ArrayList<>(List.of(new String(key, UTF_8)));
    for (int end = key.length - Integer.BYTES; end >= 0; end -= Integer.BYTES) {
      int length = ByteBuffer.wrap(key).getInt(end);
      if (length < 0 || length > end) {
        break;
      }
      end -= length;
      parts.add(new String(key, end, length, UTF_8));
    }
    return parts;
  }

  /**
   * Returns true if the rule lets a collected key make duplicates. Keys with an empty part are
   * collected under every rule, so that one stored file serves them all.
   */
  static boolean counts(UniqueKey rule, byte[] key, int offset, int length) {
    if (!rule.emptyIsNull()) {
      return true;
    }
    if (rule.columns().size() == 1) {
      return length > 0;
    }
    for (int end = offset + length; end > offset; ) {
      int part = ByteBuffer.wrap(key).getInt(end - Integer.BYTES);
      if (part == 0) {
        return false;
      }
      end -= Integer.BYTES + part;
    }
    return true;
  }

  /** A key with a null is never a duplicate, so it is not collected. */
  private void finish(boolean whole) {
    checkRowCount(rows + 1);
    if (whole) {
      // A key of one part needs no length.
      keys.add(key.array(), key.position() - (columns.length == 1 ? Integer.BYTES : 0), rows);
    }
    rows++;
  }

  private boolean append(@Nullable Object value) {
    if (value != null) {
      Object canonical =
          value instanceof Double number
              ? (Object) (number + 0.0)
              : value instanceof Float number ? (Object) (number + 0.0f) : value;
      byte[] bytes = value instanceof byte[] raw ? raw : canonical.toString().getBytes(UTF_8);
      append(bytes, 0, bytes.length);
    }
    return value != null;
  }

  /** Each part is followed by its length, which is enough to split a key again from its end. */
  private void append(byte[] bytes, int offset, int length) {
    if (key.remaining() < length + 2 * Integer.BYTES) {
      key = ByteBuffer.allocate(2 * (key.position() + length + Integer.BYTES)).put(key.flip());
    }
    key.put(bytes, offset, length).putInt(length);
  }
}
