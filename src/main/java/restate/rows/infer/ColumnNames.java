package restate.rows.infer;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import restate.format.record.FieldNames;
import restate.model.Grain;
import restate.model.PartitionKeys;

/** Names the columns for some fields. */
public final class ColumnNames {
  private final Map<String, List<String>> spellings;

  public ColumnNames(List<String> fields) {
    this.spellings = fields.stream().collect(groupingBy(FieldNames::essence));
  }

  /**
   * Returns a name that Hive takes. Only punctuation changes, so the field still matches it.
   *
   * @param position the column's number, for a field that has no usable name
   */
  public String nameOf(String field, int position) {
    if (rivalsOf(field).size() > 1 && areToldApartByName(rivalsOf(field))) {
      return field.strip().toLowerCase(Locale.ROOT);
    }
    String name =
        field
            .strip()
            .replaceAll("(?<=\\p{Ll})(?=\\p{Lu})", "_")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^\\p{L}\\p{M}\\p{N}]+", "_")
            .replaceAll("^_|_$", "");
    return name.isEmpty() || field.matches("#[0-9]+")
        ? "column_" + position
        : PartitionKeys.of(Grain.HOUR).contains(name) ? name + "_" : name;
  }

  /** Returns true if a column of this name takes the field without a {@code from}. */
  public boolean matches(String field, String name) {
    return rivalsOf(field).size() > 1
        ? areToldApartByName(rivalsOf(field))
        : new FieldNames(List.of(name)).columnOf(field) == 0;
  }

  /** Adds a number to a name that is taken. The result is no other field's name either. */
  public String unused(String wanted, Predicate<String> isTaken) {
    String name = wanted;
    for (int number = 2;
        isTaken.test(name) || (number > 2 && !rivalsOf(name).isEmpty());
        number++) {
      name = wanted + "_" + number;
    }
    return name;
  }

  private List<String> rivalsOf(String field) {
    return spellings.getOrDefault(FieldNames.essence(field), List.of());
  }

  /** Returns true for fields such as id and _id, whose own names can be those of columns. */
  private static boolean areToldApartByName(List<String> rivals) {
    Set<String> lower = rivals.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(toSet());
    return lower.size() == rivals.size()
        && lower.stream()
            .allMatch(
                name -> name.matches("[a-z0-9_]+") && !PartitionKeys.of(Grain.HOUR).contains(name));
  }
}
