package restate.model;

import java.util.List;

/** What the table asks of a row: its columns in order, and how the row finds its partition. */
public record RowShape(List<Column> columns, String eventTime, Grain grain, StorageLimits limits) {
  public RowShape {
    columns = List.copyOf(columns);
  }

  /** The position of a column, or -1. */
  public int indexOf(String name) {
    return columns.stream().map(Column::name).toList().indexOf(name);
  }
}
