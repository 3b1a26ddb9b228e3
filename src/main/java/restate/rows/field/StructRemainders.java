package restate.rows.field;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import restate.format.record.FieldNames;
import restate.format.record.JsonValues;
import restate.model.Column;
import restate.model.ColumnType;
import restate.rows.step.RawValues;

/** Finds what a nested value has that the structs in its column's type have no field for. */
final class StructRemainders {
  private final IdentityHashMap<ColumnType, FieldNames> names = new IdentityHashMap<>();

  /** Returns that part, nested as it was, or null if there is none. */
  @Nullable Object of(@Nullable Object raw, ColumnType type) {
    Object value = type.parts().isEmpty() ? null : JsonValues.expand(raw);
    if (value instanceof List<?> elements && type.kind() == ColumnType.Kind.ARRAY) {
      List<@Nullable Object> left = new ArrayList<>();
      elements.forEach(element -> left.add(of(element, type.part(0))));
      return left.stream().allMatch(Objects::isNull) ? null : left;
    }
    if (!(value instanceof Map<?, ?> fields) || type.kind() == ColumnType.Kind.ARRAY) {
      return null;
    }
    Map<String, @Nullable Object> left = new LinkedHashMap<>();
    FieldNames known =
        names.computeIfAbsent(
            type, any -> new FieldNames(Lists.transform(type.parts(), Column::name)));
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String name = RawValues.text(field.getKey());
      int part = type.kind() == ColumnType.Kind.MAP ? 1 : known.columnOf(name);
      Object rest = part < 0 ? field.getValue() : of(field.getValue(), type.part(part));
      if (part < 0 || rest != null) {
        left.put(name, rest);
      }
    }
    return left.isEmpty() ? null : left;
  }
}
