package restate.rows.convert;

import restate.format.record.BadFileException;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ReadSpec;
import restate.model.RowShape;

/**
 * What becomes of one column of a read spec in the table as it is now.
 *
 * @param position where a row has the column, or -1 if no row has
 * @param readType the type in which it is read, without struct fields added since the file's load
 * @param heldType the type in which a row has it
 */
record RowColumn(int position, boolean stored, ColumnType readType, ColumnType heldType) {
  static RowColumn of(Column column, ReadSpec readSpec, RowShape shape) {
    String name = column.name();
    ColumnType recorded = column.type();
    boolean stored = readSpec.mapping().isStored(name);
    if (!stored && !shape.unstored().contains(name)) {
      return new RowColumn(-1, false, recorded, recorded);
    }
    int position = shape.indexOf(name);
    if (position < 0) {
      throw new BadFileException(
          "it was loaded with a column " + name + ", which the table no longer has");
    }
    ColumnType present = shape.columns().get(position).type();
    // An Iceberg mirror has no varchar or tinyint, but must reject what its primary did.
    boolean standsIn =
        shape.limits().iceberg()
            && !name.equals(readSpec.eventTime())
            && recorded.unsized().equals(present);
    return new RowColumn(
        position, stored, standsIn || recorded.growsTo(present) ? recorded : present, present);
  }
}
