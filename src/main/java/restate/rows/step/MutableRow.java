package restate.rows.step;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.model.ColumnType;

/**
 * One record as a {@link RowStep} sees it: a value of a {@link RawRecord} in each of its {@link
 * Slots}. A method throws if the record's fields are ambiguous.
 */
public interface MutableRow {
  /** What a slot has, from least to most. */
  enum Content {
    /** The record has no such field. */
    ABSENT,
    NULL,
    /** Empty text, or an empty array or object. */
    EMPTY,
    VALUE
  }

  Content content(int slot) throws BadValueException;

  @Nullable Object get(int slot) throws BadValueException;

  /**
   * Returns the value of a column of the read spec in this type, or throws if it does not fit. No
   * step may get or set that column's slot afterwards.
   */
  @Nullable Object typed(int column, ColumnType type) throws BadValueException;

  /** Sets the slot to a value in the form that {@link #typed} returns. */
  default void setTyped(int slot, @Nullable Object value) throws BadValueException {
    set(slot, RawValues.ofTyped(value));
  }

  void set(int slot, @Nullable Object value) throws BadValueException;

  void copy(int from, int to) throws BadValueException;

  /** Sets the slot to the number of the record's line. */
  void setToLine(int slot) throws BadValueException;

  /** Makes the slot's field one of the {@link #leftOver} ones, although a column reads it. */
  void leave(int slot) throws BadValueException;

  /** Returns the fields that no column holds and that are not hidden, or null if there are none. */
  @Nullable Map<String, @Nullable Object> leftOver() throws BadValueException;

  /** Leaves the record out. No further step sees it. */
  void drop();
}
