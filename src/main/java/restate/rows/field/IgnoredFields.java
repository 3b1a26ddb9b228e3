package restate.rows.field;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.format.record.FieldNames;
import restate.format.record.JsonValues;

/**
 * Removes ignored and masked fields from a record. They may be secrets, so a name matches in any
 * spelling, and a path also leads through arrays and through JSON in a string.
 */
public final class IgnoredFields {
  public static final String WITHHELD = "(withheld, since it may hold a masked or ignored field)";

  private static final int MOST_REMEMBERED = 10_000;

  private final List<String> paths;
  private final Set<String> wanted;
  private final Map<String, String> essences = new HashMap<>();

  /** A field that is spelled exactly as one of the wanted paths is never removed. */
  public IgnoredFields(List<String> paths, Set<String> wanted) {
    this.paths = paths;
    this.wanted = wanted;
  }

  public boolean isEmpty() {
    return paths.isEmpty();
  }

  boolean includes(String field) {
    return !wanted.contains(field) && paths.stream().anyMatch(path -> isSame(field, path));
  }

  /** Returns true if the path lies below an ignored field. */
  boolean encloses(String path) {
    return paths.stream().anyMatch(ignored -> isAbove(ignored, path));
  }

  /** Removes the fields that do not enclose this path, so that a column can still reach it. */
  Map<?, ?> removeAround(Map<?, ?> record, String path) {
    Object kept = record;
    for (String ignored : paths) {
      kept = isAbove(ignored, path) ? kept : without(kept, "", ignored);
    }
    return (Map<?, ?>) requireNonNull(kept);
  }

  private static boolean isAbove(String ignored, String path) {
    return ignored.length() < path.length() && FieldPaths.leadsTo(ignored, path);
  }

  public Map<?, ?> removeFrom(Map<?, ?> record) {
    Object kept = record;
    for (String path : paths) {
      kept = without(kept, "", path);
    }
    return (Map<?, ?>) requireNonNull(kept);
  }

  private @Nullable Object without(@Nullable Object value, String above, String path) {
    Object expanded = JsonValues.expand(value);
    if (value instanceof String text) {
      if (expanded instanceof String) {
        // JSON that is broken cannot be cleaned, so it is withheld if it mentions the field.
        boolean mentions =
            FieldNames.essence(text)
                .contains(FieldNames.essence(path.substring(path.lastIndexOf('.') + 1)));
        return mentions && text.stripLeading().matches("(?s)[{\\[].*") ? WITHHELD : text;
      }
      Object kept = without(expanded, above, path);
      return Objects.equals(kept, expanded) ? text : JsonValues.write(kept);
    }
    if (value instanceof List<?> elements) {
      List<@Nullable Object> kept = new ArrayList<>();
      elements.forEach(element -> kept.add(without(element, above, path)));
      return kept;
    }
    if (!(value instanceof Map<?, ?> fields)) {
      return value;
    }
    Map<@Nullable Object, @Nullable Object> kept = new LinkedHashMap<>();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String key = String.valueOf(field.getKey());
      if (!isSame(key, path) || wanted.contains(above + key)) {
        Object inner = field.getValue();
        for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
          if (isSame(key, path.substring(0, dot))) {
            inner = without(inner, above + key + ".", path.substring(dot + 1));
          }
        }
        // An object that held nothing but hidden fields goes with them.
        if (!Map.of().equals(inner) || Map.of().equals(field.getValue())) {
          kept.put(field.getKey(), inner);
        }
      }
    }
    return kept;
  }

  private boolean isSame(String field, String path) {
    return field.equals(path)
        || (!remembered(path).isEmpty() && remembered(field).equals(remembered(path)));
  }

  private String remembered(String name) {
    if (essences.size() > MOST_REMEMBERED) {
      essences.clear();
    }
    return name.length() > 200
        ? FieldNames.essence(name)
        : essences.computeIfAbsent(name, FieldNames::essence);
  }
}
