package restate.format.record;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import restate.model.Spelling;

/** Matches the names of fields to those of columns, ignoring case, spacing and punctuation. */
public final class FieldNames {
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new HashMap<>();

  public FieldNames(List<String> columns) {
    for (int i = 0; i < columns.size(); i++) {
      exact.put(columns.get(i).toLowerCase(Locale.ROOT), i);
      // Two columns that differ only in punctuation are matched only by their exact names.
      loose.merge(essence(columns.get(i)), i, (one, other) -> -1);
    }
    loose.remove("");
  }

  /** Returns the position of the column that this field fills, or -1. */
  public int columnOf(String field) {
    Integer position = exact.get(field.strip().toLowerCase(Locale.ROOT));
    return position != null ? position : loose.getOrDefault(essence(field), -1);
  }

  /** Returns a name's letters and digits, in lower case. */
  public static String essence(String name) {

    return Spelling.essence(name);
  }
}
