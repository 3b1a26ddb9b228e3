package restate.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Typed rows that need no object for each value. Each value is one long, called a cell, and text
 * stays in the bytes that it was read from.
 *
 * <p>An integer or a boolean is stored as itself, a float or double as the bits of a double, a time
 * or date as nanoseconds since 1970, and text or a decimal as a {@link #span} of the bytes.
 */
public final class PackedRows {
  public static final long NULL = Long.MIN_VALUE;

  /** The cell of the event time, which is a time even where its column is text. */
  public static final int EVENT_CELL = 0;

  /** The cell index of a column for which the file has no field. */
  public static final int NO_CELL = -1;

  private final List<Column> columns;
  private final int[] cellOfColumn;
  private final int cellsPerRow;
  private final byte[] bytes;
  private final long[] cells;

  public PackedRows(
      List<Column> columns, int[] cellOfColumn, int cellsPerRow, byte[] bytes, long[] cells) {
    this.columns = columns;
    this.cellOfColumn = cellOfColumn;
    this.cellsPerRow = cellsPerRow;
    this.bytes = bytes;
    this.cells = cells;
  }

  public static long span(int from, int to) {
    return (long) from << Integer.SIZE | (to - from);
  }

  public static int start(long span) {
    return (int) (span >>> Integer.SIZE);
  }

  public static int length(long span) {
    return (int) span;
  }

  public byte[] bytes() {
    return bytes;
  }

  /** Returns the approximate memory use in bytes. */
  public long memory() {
    return bytes.length + (long) cells.length * Long.BYTES;
  }

  public int cellOf(int column) {
    return cellOfColumn[column];
  }

  public long cell(int row, int cell) {
    return cell == NO_CELL ? NULL : cells[row * cellsPerRow + cell];
  }

  /** Counts a column's nulls in some consecutive rows. */
  public int nulls(int column, int first, int count) {
    int cell = cellOfColumn[column];
    int nulls = cell == NO_CELL ? count : 0;
    for (int row = first; cell != NO_CELL && row < first + count; row++) {
      nulls += cells[row * cellsPerRow + cell] == NULL ? 1 : 0;
    }
    return nulls;
  }

  public long eventNanos(int row) {
    return cells[row * cellsPerRow + EVENT_CELL];
  }

  public Instant eventTime(int row) {
    return Instant.ofEpochSecond(0, eventNanos(row));
  }

  /** Returns the row's values as objects, in table order. */
  public @Nullable Object[] values(int row) {
    @Nullable Object[] values = new Object[columns.size()];
    for (int column = 0; column < values.length; column++) {
      values[column] = value(row, column);
    }
    return values;
  }

  public @Nullable Object value(int row, int column) {
    long cell = cell(row, cellOf(column));
    if (cell == NULL) {
      return null;
    }
    ColumnType type = columns.get(column).type();
    return switch (type.kind()) {
      case BOOLEAN -> cell != 0;
      case TINYINT, SMALLINT, INT, BIGINT -> cell;
      case FLOAT -> (float) Double.longBitsToDouble(cell);
      case DOUBLE -> Double.longBitsToDouble(cell);
      case DECIMAL -> new BigDecimal(text(cell)).setScale(type.scale(), RoundingMode.UNNECESSARY);
      case DATE -> LocalDate.ofEpochDay(TimeUnit.NANOSECONDS.toDays(cell));
      case TIMESTAMP -> Instant.ofEpochSecond(0, cell);
      default -> cellOf(column) == EVENT_CELL ? HiveTime.spell(eventTime(row)) : text(cell);
    };
  }

  private String text(long span) {
    return new String(bytes, start(span), length(span), UTF_8);
  }
}
