package restate.datafile;

import java.util.ArrayList;
import java.util.List;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PartitionKeys;

/**
 * The columns of a table's data files.
 *
 * @param columns the first columns of the rows that are written. Any further ones are partition
 *     keys, which the folder's name holds.
 * @param periodColumn where the files have {@code process_time} among those, or {@link #NO_PERIOD}
 */
public record FileSchema(List<Column> columns, int periodColumn) {
  public static final int NO_PERIOD = -1;

  public FileSchema {
    columns = List.copyOf(columns);
  }

  public boolean hasPeriod() {
    return periodColumn != NO_PERIOD;
  }

  /** Returns the columns as a file has them. */
  public List<Column> inFileOrder() {
    List<Column> all = new ArrayList<>(columns);
    if (hasPeriod()) {
      all.add(periodColumn, new Column(PartitionKeys.PROCESS_TIME, ColumnType.STRING));
    }
    return all;
  }
}
