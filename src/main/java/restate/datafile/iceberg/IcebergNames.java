package restate.datafile.iceberg;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import restate.model.Column;

/**
 * Matches Iceberg's field names with restate's. Those are in lower case, and have an underscore for
 * each character that a column or a struct's field cannot have.
 */
public final class IcebergNames {
  private static final Pattern NOT_IN_FIELD = Pattern.compile("[^\\p{L}\\p{N}_]");

  private IcebergNames() {}

  public static String ofColumn(Types.NestedField column) {
    return Column.usableName(column.name());
  }

  public static String ofStructField(Types.NestedField field) {
    return NOT_IN_FIELD.matcher(field.name().toLowerCase(Locale.ROOT)).replaceAll("_");
  }

  /** Returns the table's column that restate knows by this name. */
  public static Optional<Types.NestedField> find(Schema schema, String name) {
    Types.NestedField exact = schema.asStruct().field(name);
    return exact != null
        ? Optional.of(exact)
        : schema.columns().stream().filter(column -> ofColumn(column).equals(name)).findFirst();
  }

  /** Returns the names that lead to a field: its column's, and then those of struct fields. */
  public static List<String> pathOf(Schema schema, int id) {
    Map<Integer, Integer> parents = TypeUtil.indexParents(schema.asStruct());
    Deque<String> path = new ArrayDeque<>();
    int at = id;
    for (Integer parent = parents.get(at); parent != null; parent = parents.get(at)) {
      path.addFirst(ofStructField(schema.findField(at)));
      at = parent;
    }
    path.addFirst(ofColumn(schema.findField(at)));
    return List.copyOf(path);
  }
}
