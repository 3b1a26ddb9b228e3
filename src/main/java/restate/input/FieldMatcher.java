package restate.input;

import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.input.values.BadValueException;

/** Which column each field fills. It remembers the last answer, since records share their names. */
public final class FieldMatcher {
  static final int EXTRA = -1;

  /** A second field for a column that already has one. */
  static final int REPEATED = -2;

  private final FieldNames names;
  private final int[] byPosition;
  private final List<String> columns;
  private final BitSet named = new BitSet();
  private boolean anyNames;
  private List<String> lastFields = List.of();
  private int[] lastColumns = {};

  public FieldMatcher(List<String> columns) {
    this.columns = columns;
    this.names = new FieldNames(columns);
    this.byPosition = IntStream.range(0, columns.size()).toArray();
  }

  /** Fields without names go by position. */
  public int[] columnsOf(@Nullable List<String> fields) {
    if (fields == null) {
      return byPosition;
    }
    anyNames = true;
    if (!fields.equals(lastFields)) {
      Set<Integer> filled = new HashSet<>();
      lastFields = fields;
      lastColumns =
          fields.stream()
              .mapToInt(names::columnOf)
              .map(c -> c == EXTRA || filled.add(c) ? c : REPEATED)
              .toArray();
      filled.forEach(named::set);
    }
    return lastColumns;
  }

  /** The columns that no record has named so far. None if the records go by position. */
  public List<String> neverNamed() {
    return IntStream.range(0, columns.size())
        .filter(column -> anyNames && !named.get(column))
        .mapToObj(columns::get)
        .toList();
  }

  /** Objects to a field that fills no column, unless nothing would be lost or that is allowed. */
  public static void checkUnmatched(
      int column, String field, @Nullable Object value, boolean ignoreExtra)
      throws BadValueException {
    if (column == REPEATED) {
      throw new BadValueException(
          "the field " + Wording.quoted(field) + " is there twice, in different spellings");
    }
    if (!ignoreExtra && value != null && !value.equals("")) {
      throw new BadValueException(
          "there is no column for the field "
              + Wording.quoted(field)
              + "; see source.extra-columns");
    }
  }
}
