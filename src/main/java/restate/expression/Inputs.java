package restate.expression;

import org.jspecify.annotations.Nullable;
import restate.model.PackedRows;

/** The values of the columns that an expression reads, in one row. */
public interface Inputs {
  /** Stands in for the cell of a null, and of any value that is only to be had as an object. */
  long NO_CELL = Long.MIN_VALUE;

  @Nullable Object value(int position);

  /** Returns a number or a time as a cell of {@link PackedRows}, or else {@link #NO_CELL}. */
  default long cell(int position) {
    return NO_CELL;
  }
}
