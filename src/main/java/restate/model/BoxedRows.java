package restate.model;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows whose values are all objects. */
record BoxedRows(List<Row> rows) implements RowBatch {
  @Override
  public int size() {
    return rows.size();
  }

  @Override
  public RowBatch slice(int first, int count) {
    return new BoxedRows(rows.subList(first, first + count));
  }

  @Override
  public Row row(int row) {
    return rows.get(row);
  }

  @Override
  public long line(int row) {
    return row(row).line();
  }

  @Override
  public Instant eventTime(int row) {
    return row(row).eventTime();
  }

  @Override
  public @Nullable Object value(int row, int column) {
    return row(row).values()[column];
  }

  @Override
  public int countNulls(int column) {
    int found = 0;
    for (int row = 0; row < size(); row++) {
      found += value(row, column) == null ? 1 : 0;
    }
    return found;
  }

  @Override
  public long eventNanos(int row) {
    return NOT_PACKED;
  }

  @Override
  public long span(int row, int column) {
    return NOT_PACKED;
  }

  @Override
  public byte[] bytes() {
    return new byte[0];
  }
}
