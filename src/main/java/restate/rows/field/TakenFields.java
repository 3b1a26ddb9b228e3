package restate.rows.field;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.format.record.JsonValues;
import restate.model.ColumnType;
import restate.rows.step.RawValues;

/** The fields of one record that columns have taken, as a tree, and so what is left over. */
final class TakenFields {
  private final Map<String, TakenFields> inner = new HashMap<>();
  private final List<ColumnType> takenAs = new ArrayList<>(1);
  private boolean allowed;

  void take(FieldPaths.@Nullable Found field, ColumnType type) {
    if (field != null) {
      below(field.keys()).takenAs.add(type);
    }
  }

  /** Makes a field no stranger, although no column holds it. */
  void allow(FieldPaths.@Nullable Found field) {
    if (field != null) {
      below(field.keys()).allowed = true;
    }
  }

  private TakenFields below(List<String> keys) {
    TakenFields at = this;
    for (String key : keys) {
      at = at.inner.computeIfAbsent(key, any -> new TakenFields());
    }
    return at;
  }

  /** Returns the record's fields that no column holds, nested as they were. */
  Map<String, @Nullable Object> leftOver(Map<?, ?> fields, StructRemainders structs) {
    Map<String, @Nullable Object> left = new LinkedHashMap<>();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String key = RawValues.text(field.getKey());
      TakenFields taken = inner.get(key);
      Object rest = taken == null ? field.getValue() : taken.restOf(field.getValue(), structs);
      if (taken == null || rest != null) {
        left.put(key, rest);
      }
    }
    return left;
  }

  /** Returns the path of the first field with a value that no column reads, even in part. */
  Optional<String> firstStranger(Map<?, ?> fields) {
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String key = RawValues.text(field.getKey());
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
        : RawValues.hasValue(value);
  }

  private @Nullable Object restOf(@Nullable Object value, StructRemainders structs) {
    Object rest = value;
    for (ColumnType type : takenAs) {
      rest = structs.of(rest, type);
    }
    if (!inner.isEmpty() && JsonValues.expand(rest) instanceof Map<?, ?> nested) {
      Map<String, @Nullable Object> left = leftOver(nested, structs);
      return left.isEmpty() ? null : left;
    }
    return rest;
  }
}
