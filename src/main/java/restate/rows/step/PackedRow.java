package restate.rows.step;

import org.jspecify.annotations.Nullable;
import restate.model.ColumnType;
import restate.model.PackedRows;

/** A record of a batch, whose typed values a step can read and write as cells. */
public interface PackedRow extends MutableRow {
  /** Returns where the record is in its batch. */
  int position();

  /**
   * Returns the values that {@link #typed} gives, for the whole batch. Returns null unless the
   * batch holds them in cells and {@link #bytes} alone.
   */
  PackedRows.@Nullable Vector cells(int column, ColumnType type);

  /** Returns the bytes that the cells of text refer to. Setting a slot may replace the array. */
  byte[] bytes();

  /** Sets the slot to a number, a truth value or a time. Returns false if it needs an object. */
  boolean setCell(int slot, ColumnType type, long cell);
}
