package restate.rows.convert;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.format.record.FieldNames;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.rows.field.FieldPaths;
import restate.rows.step.BadValueException;

/** Matches fields to columns. It caches the last result, as most records have the same names. */
public final class FieldMatcher {
  static final int EXTRA = -1;

  /** Marks a second field for a column that already has one. */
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

  /** Returns the column that each field fills. Fields without names are matched by position. */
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

  /** Throws a {@link BadFileException} unless a header or a schema fits the read spec's columns. */
  void checkNames(List<String> fields, ReadSpec readSpec) {
    int[] matched = columnsOf(fields);
    List<String> absent = new ArrayList<>(columns);
    List<String> extra = new ArrayList<>();
    for (int i = 0; i < matched.length; i++) {
      if (matched[i] == REPEATED) {
        throw new BadFileException("it has the field " + Wording.quoted(fields.get(i)) + " twice");
      } else if (matched[i] >= 0) {
        absent.remove(columns.get(matched[i]));
      } else if (!fields.get(i).isBlank()) {
        extra.add(Wording.quoted(fields.get(i)));
      }
    }
    if (absent.contains(readSpec.eventTime())) {
      throw new BadFileException(
          "it has no field for the event time, "
              + readSpec.eventTime()
              + ". Its fields are "
              + Wording.some(fields));
    }
    if (!extra.isEmpty()
        && !readSpec.read().ignoreExtraColumns()
        && !readSpec.read().addsColumns()) {
      throw new BadFileException(
          "there is no column for "
              + Wording.some(extra)
              + (absent.isEmpty() ? "" : ", and no field for " + Wording.some(absent))
              + ". Append to columns, or set source.extra-columns to add or ignore");
    }
  }

  /** Counts these columns as named by a record. */
  void addNamed(BitSet others) {
    anyNames = true;
    named.or(others);
  }

  /** Takes over what another matcher of the same columns has seen. */
  void addNamed(FieldMatcher other) {
    addNamed(other.named);
  }

  /** Returns the columns that no record has named so far, or none if matching is by position. */
  List<String> neverNamed() {
    return IntStream.range(0, columns.size())
        .filter(column -> anyNames && !named.get(column))
        .mapToObj(columns::get)
        .toList();
  }

  /**
   * Rejects a repeated field. Also rejects a field that has no column, unless it is empty or extra
   * fields are ignored.
   */
  static void checkUnmatched(int column, String field, @Nullable Object value, boolean ignoreExtra)
      throws BadValueException {
    if (column == REPEATED) {
      throw FieldPaths.twice(field);
    }
    if (!ignoreExtra && value != null && !value.equals("")) {
      throw new BadValueException(
          Reject.NO_COLUMN + Wording.quoted(field) + Reject.SEE_EXTRA_COLUMNS);
    }
  }
}
