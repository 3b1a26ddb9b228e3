package restate.rows.field;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.format.record.FieldNames;
import restate.format.record.InputLimits;
import restate.model.ReadSpec;
import restate.rows.step.BadValueException;
import restate.rows.step.Slots;

/**
 * Finds the fields that one file's records have for the masked columns, or for all the others. The
 * others do not see masked or ignored fields. One thread at a time may use it.
 */
final class ColumnFields {
  private static final int LONGEST_REMEMBERED = 200;

  private final ReadSpec readSpec;
  private final Slots slots;
  private final List<Integer> plain = new ArrayList<>();
  private final List<Integer> sourced = new ArrayList<>();
  private final FieldNames plainNames;
  private final Set<String> paths = new HashSet<>();
  private final FieldPaths finder = new FieldPaths(paths);
  private final IgnoredFields ignored;
  private final Map<String, Integer> plainPositions = new HashMap<>();

  ColumnFields(ReadSpec readSpec, boolean masked) {
    this.readSpec = readSpec;
    this.slots = new Slots(readSpec);
    Set<String> hidden = readSpec.hiddenColumns();
    for (int column = 0; column < readSpec.columns().size(); column++) {
      if (hidden.contains(name(column)) == masked) {
        (readSpec.mapping().sources().containsKey(name(column)) ? sourced : plain).add(column);
      }
    }
    sourced.forEach(column -> paths.addAll(pathsOf(column)));
    List<String> names = Lists.transform(plain, this::name);
    this.plainNames = new FieldNames(names);
    this.ignored =
        new IgnoredFields(
            masked ? List.of() : readSpec.hiddenPaths(), Sets.union(paths, Set.copyOf(names)));
  }

  IgnoredFields ignored() {
    return ignored;
  }

  /** Returns the positions of the columns: first those without a source, and last the built-in. */
  List<Integer> columns() {
    return Stream.concat(
            plain.stream(),
            sourced.stream().sorted(Comparator.comparing(column -> pathsOf(column).isEmpty())))
        .toList();
  }

  /** Checks a header or a schema once for all its records. */
  void checkNames(List<String> fields, DropFields drop) {
    Set<String> seen = new HashSet<>();
    for (String field : fields) {
      if (!seen.add(field)) {
        throw new BadFileException("it has the field " + Wording.quoted(field) + " twice");
      }
    }
    List<String> wanted = readSpec.mapping().pathsBehind(readSpec.eventTime());
    if (!wanted.isEmpty() && fields.stream().noneMatch(this::mayGiveEventTime)) {
      throw new BadFileException(
          "it has no field for the event time, "
              + Wording.some(wanted)
              + ". Its fields are "
              + Wording.some(fields));
    }
    List<String> strangers =
        fields.stream()
            .filter(field -> !isKnown(field) && !drop.reads(field))
            .map(Wording::quoted)
            .toList();
    if (!strangers.isEmpty() && !readSpec.allowsExtraFields() && !readSpec.read().addsColumns()) {
      throw new BadFileException(
          "there is no column for "
              + Wording.some(strangers)
              + ". Append to columns or to source.ignore-fields, or add a column from $rest");
    }
  }

  private boolean mayGiveEventTime(String field) {
    int column = plainColumn(field);
    return (column >= 0
            && readSpec.mapping().lineageOf(readSpec.eventTime()).contains(name(column)))
        || leadsToAny(field, readSpec.mapping().pathsBehind(readSpec.eventTime()));
  }

  private boolean isKnown(String field) {
    return field.matches("#[0-9]+")
        || plainColumn(field) >= 0
        || ignored.includes(field)
        || leadsToAny(field, paths)
        || leadsToAny(field, readSpec.hiddenPaths());
  }

  private static boolean leadsToAny(String field, Collection<String> paths) {
    return paths.stream().anyMatch(path -> FieldPaths.leadsTo(field, path));
  }

  /** Puts each field in its slots, and returns the record without the fields that it hides. */
  @CanIgnoreReturnValue
  Map<?, ?> findAll(Map<?, ?> whole, FieldPaths.@Nullable Found[] found) throws BadValueException {
    Map<?, ?> visible = ignored.removeFrom(whole);
    if (!plain.isEmpty()) {
      findPlain(visible, found);
    }
    for (int column : sourced) {
      int slot = slots.ofColumn(column);
      for (String path : pathsOf(column)) {
        found[slot++] = find(whole, visible, path);
      }
    }
    return visible;
  }

  /** Returns the column's slots that the record's one field, which is at these keys, would fill. */
  List<Integer> slotsFilled(int column, Map<?, ?> whole, List<String> keys)
      throws BadValueException {
    Map<?, ?> visible = ignored.removeFrom(whole);
    if (!readSpec.mapping().sources().containsKey(name(column))) {
      boolean named = keys.size() == 1 && plainColumn(keys.get(0)) == column;
      return named && !visible.isEmpty() ? List.of(slots.ofColumn(column)) : List.of();
    }
    List<Integer> filled = new ArrayList<>();
    for (int at = 0; at < pathsOf(column).size(); at++) {
      if (FieldPaths.isAt(find(whole, visible, pathsOf(column).get(at)), keys)) {
        filled.add(slots.ofColumn(column) + at);
      }
    }
    return filled;
  }

  private FieldPaths.@Nullable Found find(Map<?, ?> whole, Map<?, ?> visible, String path)
      throws BadValueException {
    return finder.find(ignored.encloses(path) ? ignored.removeAround(whole, path) : visible, path);
  }

  /** Of two fields that match one column, the one that a {@code from} names is not meant. */
  private void findPlain(Map<?, ?> record, FieldPaths.@Nullable Found[] found)
      throws BadValueException {
    for (Map.Entry<?, ?> entry : record.entrySet()) {
      String field = String.valueOf(entry.getKey());
      int column = plainColumn(field);
      FieldPaths.Found rival = column < 0 ? null : found[slots.ofColumn(column)];
      if (rival != null && !paths.contains(rival.keys().get(0)) && !paths.contains(field)) {
        throw FieldPaths.twice(field);
      } else if (column >= 0
          && (rival == null || !paths.contains(field) || field.equals(name(column)))) {
        found[slots.ofColumn(column)] = new FieldPaths.Found(List.of(field), entry.getValue());
      }
    }
  }

  /** Returns the column without a source that the field's name matches, or -1. */
  private int plainColumn(String field) {
    // Records share their names, and a match that ignores punctuation is slow.
    boolean remembered =
        field.length() <= LONGEST_REMEMBERED && plainPositions.size() < InputLimits.FIELDS;
    int position =
        remembered
            ? plainPositions.computeIfAbsent(field, plainNames::columnOf)
            : plainNames.columnOf(field);
    return position < 0 ? -1 : plain.get(position);
  }

  private String name(int column) {
    return readSpec.columns().get(column).name();
  }

  private List<String> pathsOf(int column) {
    return readSpec.mapping().pathsOf(name(column));
  }
}
