package restate.rows.convert;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.format.batch.FieldBatch;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.rows.step.BadValueException;

/** Refuses a row that has a null where the table requires a value. */
public final class RequiredValues {
  private final List<Column> columns;
  private final Set<String> required;

  /** The positions of the columns that are required, or have a part that is. */
  private final int[] checked;

  /** Also takes the places that a file's table required, so that the file reads as it did there. */
  public RequiredValues(RowShape shape, List<String> recorded) {
    this.columns = shape.columns();
    this.required = Set.copyOf(Sets.union(shape.limits().required(), Set.copyOf(recorded)));
    this.checked =
        required.stream()
            .map(path -> Splitter.on('.').splitToList(path).get(0))
            .mapToInt(shape::indexOf)
            .filter(at -> at >= 0)
            .distinct()
            .sorted()
            .toArray();
  }

  /** Throws what the row's reject is to say. */
  public void check(@Nullable Object[] row) throws BadValueException {
    for (int at : checked) {
      check(row[at], columns.get(at).type(), columns.get(at).name());
    }
  }

  /**
   * Does the same for the rows of a batch, in which a record that is to be rejected becomes odd.
   */
  void check(List<PackedRows.Vector> vectors, List<Object> objects, FieldBatch batch) {
    for (int at : checked) {
      Column column = columns.get(at);
      PackedRows.Vector vector = vectors.get(at);
      boolean isNested = !column.type().parts().isEmpty();
      for (int row = 0; row < batch.size(); row++) {
        if (batch.isRow(row) && (isNested || vector.isNull(row))) {
          try {
            Object value = vector.isNull(row) ? null : objects.get((int) vector.cells()[row]);
            check(value, column.type(), column.name());
          } catch (BadValueException e) {
            batch.markOdd(row);
          }
        }
      }
    }
  }

  private void check(@Nullable Object value, ColumnType type, String path)
      throws BadValueException {
    if (value == null) {
      if (required.contains(path)) {
        throw new BadValueException(path + " is missing, and the table requires it");
      }
    } else if (type.kind() == ColumnType.Kind.STRUCT) {
      for (Column field : type.parts()) {
        check(((Map<?, ?>) value).get(field.name()), field.type(), path + "." + field.name());
      }
    } else if (!type.parts().isEmpty()) {
      String itemPath = path + "." + StorageLimits.ITEM;
      for (Object item : value instanceof Map<?, ?> map ? map.values() : (List<?>) value) {
        check(item, type.part(type.parts().size() - 1), itemPath);
      }
    }
  }
}
