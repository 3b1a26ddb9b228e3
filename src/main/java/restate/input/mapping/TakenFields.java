package restate.input.mapping;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.input.FieldNames;
import restate.input.TypedValue;
import restate.input.json.JsonValues;
import restate.model.Column;
import restate.model.ColumnType;

/** The fields of one record that columns have taken, as a tree, and so what is left over. */
final class TakenFields {
  private final Map<String, TakenFields> inner = new HashMap<>();
  private final List<ColumnType> takenAs = new ArrayList<>(1);
  private boolean allowed;

  void take(List<String> keys, ColumnType type) {
    below(keys).takenAs.add(type);
  }

  /** Makes a field no stranger, although no column holds it. */
  void allow(List<String> keys) {
    below(keys).allowed = true;
  }

  private TakenFields below(List<String> keys) {
    TakenFields at = this;
    for (String key : keys) {
      at = at.inner.computeIfAbsent(key, any -> new TakenFields());
    }
    return at;
  }

  /** Returns the record's fields that no column holds, nested as they were. */
  Map<String, @Nullable Object> leftOver(Map<?, ?> fields) {
    Map<String, @Nullable Object> left = new LinkedHashMap<>();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String key = nameOf(field);
      TakenFields taken = inner.get(key);
      Object rest = taken == null ? field.getValue() : taken.restOf(field.getValue());
      if (taken == null || rest != null) {
        left.put(key, rest);
      }
    }
    return left;
  }

  /** Returns the path of the first field with a value that no column reads, even in part. */
  Optional<String> firstStranger(Map<?, ?> fields) {
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String key = nameOf(field);
      TakenFields taken = inner.get(key);
      if (taken == null && holdsValue(field.getValue())) {
        return Optional.of(key);
      }
      if (taken != null
          && taken.takenAs.isEmpty()
          && !taken.allowed
          && JsonValues.expand(field.getValue()) instanceof Map<?, ?> nested) {
        Optional<String> below = taken.firstStranger(nested);
        if (below.isPresent()) {
          return Optional.of(key + "." + below.get());
        }
      }
    }
    return Optional.empty();
  }

  /** An object whose only fields were hidden has nothing left to lose. */
  private static boolean holdsValue(@Nullable Object value) {
    return value instanceof Map<?, ?> fields
        ? fields.values().stream().anyMatch(TakenFields::holdsValue)
        : FieldMapper.hasValue(value);
  }

  private @Nullable Object restOf(@Nullable Object value) {
    Object rest = value;
    for (ColumnType type : takenAs) {
      rest = beyond(rest, type);
    }
    if (!inner.isEmpty() && JsonValues.expand(rest) instanceof Map<?, ?> nested) {
      Map<String, @Nullable Object> left = leftOver(nested);
      return left.isEmpty() ? null : left;
    }
    return rest;
  }

  /** Returns what a value has that the structs in this type have no field for, or else null. */
  private static @Nullable Object beyond(@Nullable Object raw, ColumnType type) {
    Object value = type.parts().isEmpty() ? null : JsonValues.expand(raw);
    if (value instanceof List<?> elements && type.kind() == ColumnType.Kind.ARRAY) {
      List<@Nullable Object> left = new ArrayList<>();
      elements.forEach(element -> left.add(beyond(element, type.part(0))));
      return left.stream().allMatch(Objects::isNull) ? null : left;
    }
    if (!(value instanceof Map<?, ?> fields) || type.kind() == ColumnType.Kind.ARRAY) {
      return null;
    }
    Map<String, @Nullable Object> left = new LinkedHashMap<>();
    FieldNames names = new FieldNames(Lists.transform(type.parts(), Column::name));
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      int part = type.kind() == ColumnType.Kind.MAP ? 1 : names.columnOf(nameOf(field));
      Object rest = part < 0 ? field.getValue() : beyond(field.getValue(), type.part(part));
      if (part < 0 || rest != null) {
        left.put(nameOf(field), rest);
      }
    }
    return left.isEmpty() ? null : left;
  }

  private static String nameOf(Map.Entry<?, ?> field) {
    return field.getKey() instanceof TypedValue key ? key.text() : String.valueOf(field.getKey());
  }
}
