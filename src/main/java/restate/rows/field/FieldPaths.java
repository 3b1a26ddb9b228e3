package restate.rows.field;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.JsonValues;
import restate.rows.step.BadValueException;

/** Finds the field that a path such as {@code meta.dt} names. */
public final class FieldPaths {
  private final Set<String> exactPaths;

  /** A field, with the keys that lead to it as the record spells them. */
  record Found(List<String> keys, @Nullable Object value) {}

  /** A field that one of these paths spells exactly is not found by another that ignores case. */
  FieldPaths(Set<String> exactPaths) {
    this.exactPaths = exactPaths;
  }

  /** Returns null if the record has no such field. An exact match wins over one in another case. */
  @Nullable Found find(Map<?, ?> record, String path) throws BadValueException {
    Found exact = exact(record, path);
    if (exact != null) {
      return exact;
    }
    List<Found> others = new ArrayList<>();
    ignoringCase(record, path, List.of(), others);
    others.removeIf(found -> exactPaths.contains(String.join(".", found.keys())));
    int fewest = others.stream().mapToInt(found -> found.keys().size()).min().orElse(0);
    others.removeIf(found -> found.keys().size() > fewest);
    if (others.size() > 1) {
      throw twice(path);
    }
    return others.isEmpty() ? null : others.get(0);
  }

  public static BadValueException twice(String field) {
    return new BadValueException(
        "the field " + Wording.quoted(field) + " is there twice, in different spellings");
  }

  static boolean isAt(@Nullable Found found, List<String> keys) {
    return found != null && found.keys().equals(keys);
  }

  /** A longer name with dots in it wins over a path through a shorter one. */
  private static @Nullable Found exact(Map<?, ?> fields, String path) {
    if (fields.containsKey(path)) {
      return new Found(List.of(path), fields.get(path));
    }
    for (int dot = path.lastIndexOf('.'); dot > 0; dot = path.lastIndexOf('.', dot - 1)) {
      String key = path.substring(0, dot);
      Found inner =
          JsonValues.expand(fields.get(key)) instanceof Map<?, ?> nested
              ? exact(nested, path.substring(dot + 1))
              : null;
      if (inner != null) {
        return new Found(
            Stream.concat(Stream.of(key), inner.keys().stream()).toList(), inner.value());
      }
    }
    return null;
  }

  private static void ignoringCase(
      Map<?, ?> fields, String path, List<String> above, List<Found> found) {
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String key = String.valueOf(field.getKey());
      if (leadsTo(key, path)) {
        List<String> keys = Stream.concat(above.stream(), Stream.of(key)).toList();
        int length = key.strip().length();
        if (length == path.length()) {
          found.add(new Found(keys, field.getValue()));
        } else if (JsonValues.expand(field.getValue()) instanceof Map<?, ?> nested) {
          ignoringCase(nested, path.substring(length + 1), keys, found);
        }
      }
    }
  }

  /** Returns true if the path is this field or lies below it, whatever its case. */
  public static boolean leadsTo(String field, String path) {
    String name = field.strip();
    return path.regionMatches(true, 0, name, 0, name.length())
        && (path.length() == name.length() || path.charAt(name.length()) == '.');
  }
}
