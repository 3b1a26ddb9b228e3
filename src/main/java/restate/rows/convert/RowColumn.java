package restate.rows.convert;

import java.util.List;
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
 * @param added whether a load has added it, so that it takes only {@link ExactNumbers}
 */
record RowColumn(
    int position, boolean stored, ColumnType readType, ColumnType heldType, boolean added) {
  /** Returns one for each column of the read spec. */
  static RowColumn[] of(ReadSpec readSpec, RowShape shape) {
    List<String> added = readSpec.addedNames();
    return readSpec.columns().stream()
        .map(column -> of(column, readSpec, shape, added.contains(column.name())))
        .toArray(RowColumn[]::new);
  }

  private static RowColumn of(Column column, ReadSpec readSpec, RowShape shape, boolean added) {
    String name = column.name();
    ColumnType recorded = column.type();
    boolean stored = readSpec.mapping().isStored(name);
    if (!stored && !shape.unstored().contains(name)) {
      return new RowColumn(-1, false, recorded, recorded, false);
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
        position,
        stored,
        standsIn || recorded.growsTo(present) ? recorded : present,
        present,
        added);
  }
}
