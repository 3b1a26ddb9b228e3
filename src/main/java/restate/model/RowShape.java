package restate.model;

import java.util.List;

/** What the table requires of a row: its columns in order, and how its partition is chosen. */
public record RowShape(List<Column> columns, String eventTime, Grain grain, StorageLimits limits) {
  public RowShape {
    columns = List.copyOf(columns);
  }

  /** Returns the position of a column, or -1 if there is no such column. */
  public int indexOf(String name) {
    return columns.stream().map(Column::name).toList().indexOf(name);
  }
}
