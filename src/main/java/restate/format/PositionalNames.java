package restate.format;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import restate.format.record.FieldNames;
import restate.model.ReadSpec;

/**
 * Matches the fields of a schema that only numbers them: {@code _col0} from Hive, {@code _c0} from
 * Spark, and {@code _COL_0} from Snowflake.
 */
public final class PositionalNames {
  private static final Pattern NUMBERED = Pattern.compile("(?:_col|_c|_COL_)[0-9]+");

  private PositionalNames() {}

  /**
   * Returns the names by which the fields are matched, or empty if they go by position. If there
   * are more fields than columns, the others keep their own names, and so are fields without a
   * column.
   */
  public static Optional<List<String>> of(List<String> names, ReadSpec readSpec) {
    List<String> wanted = readSpec.positionalFields();
    FieldNames known = new FieldNames(wanted);
    for (int at = 0; at < names.size(); at++) {
      int column = known.columnOf(names.get(at));
      // A column that was appended for a field may have been named for it.
      boolean appended = at > 0 && column == at && readSpec.read().readsAllForms();
      if (!NUMBERED.matcher(names.get(at)).matches() || (column >= 0 && !appended)) {
        return Optional.of(names);
      }
    }
    if (wanted.isEmpty()
        || names.size() == wanted.size()
        || readSpec.olderWidths().contains(names.size())) {
      return Optional.empty();
    }
    boolean consecutive =
        IntStream.range(0, names.size()).allMatch(at -> names.get(at).matches("\\D+" + at));
    if (!consecutive || !readSpec.read().readsAllForms()) {
      return Optional.of(names);
    }
    return names.size() < wanted.size()
        ? Optional.empty()
        : Optional.of(
            IntStream.range(0, names.size())
                .mapToObj(at -> (at < wanted.size() ? wanted : names).get(at))
                .toList());
  }
}
