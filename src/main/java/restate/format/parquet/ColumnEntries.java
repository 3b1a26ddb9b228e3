package restate.format.parquet;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;
import restate.format.batch.ByteArena;

/**
 * What one column has for a batch of records: entries, each with Parquet's repetition and
 * definition levels and a value. A number is its own value, and bytes are a span of the arena.
 */
final class ColumnEntries {
  private final ByteArena arena;

  /** The first entry of each record, or null if each has exactly one. */
  private final int @Nullable [] rowStarts;

  /** The repetition level is in the high byte. */
  private char[] levels;

  private long[] values;
  private int size;
  private int cursor;

  ColumnEntries(ColumnDescriptor column, int rows, ByteArena arena) {
    this.arena = arena;
    this.rowStarts = column.getMaxRepetitionLevel() == 0 ? null : new int[rows];
    this.levels = new char[rows];
    this.values = new long[rows];
  }

  void startRow(int row) {
    if (rowStarts != null) {
      rowStarts[row] = size;
    }
  }

  void add(int repetition, int definition, long value) {
    if (size == values.length) {
      levels = Arrays.copyOf(levels, 2 * size);
      values = Arrays.copyOf(values, 2 * size);
    }
    levels[size] = (char) (repetition << Byte.SIZE | definition);
    values[size++] = value;
  }

  ByteArena arena() {
    return arena;
  }

  int firstEntry(int row) {
    return rowStarts == null ? row : rowStarts[row];
  }

  int definition(int entry) {
    return levels[entry] & 0xff;
  }

  long value(int entry) {
    return values[entry];
  }

  /** Moves the cursor, with which a record is put together, to the start of one. */
  void seek(int row) {
    cursor = firstEntry(row);
  }

  int cursor() {
    return cursor;
  }

  /** Returns the entry at the cursor, and moves past it. */
  @CanIgnoreReturnValue
  int take() {
    return Objects.checkIndex(cursor++, size);
  }

  /** Returns true if the entry at the cursor adds an element to the list at this level. */
  boolean repeats(int level) {
    return cursor < size && levels[cursor] >>> Byte.SIZE == level;
  }
}
