package restate.rows.field;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.format.batch.PlannedField;
import restate.format.record.FieldNames;
import restate.format.record.InputLimits;
import restate.format.record.TypedValue;
import restate.model.ColumnType;
import restate.model.ReadSpec;
import restate.rows.step.BadValueException;
import restate.rows.step.Slots;

/**
 * Decides once for each field of a file what the general reader decides for each record.
 *
 * <p>After the {@link Slots}, each folder's key has a slot, which shows the records that have such
 * a field of their own. To learn which slots a field fills, the plan shows the general reader's own
 * matching a record that has only that field. So the two cannot come to disagree about a name.
 */
public final class FieldPlan implements PlannedField.Planner {
  private static final int LONGEST_REMEMBERED = 200;
  private static final TypedValue PROBE = TypedValue.of(TypedValue.Kind.BOOLEAN, true);

  private final ReadSpec readSpec;
  private final Map<String, @Nullable String> folders;
  private final Slots slots;
  private final ColumnFields clear;
  private final ColumnFields masked;
  private final Set<String> hiddenColumns;
  private final DropFields drop;
  private final Map<Integer, ColumnType> nestedColumns = new LinkedHashMap<>();

  /** The columns that may read a field, by the {@link #loosely} spelled path of that field. */
  private final Multimap<String, Integer> candidates = LinkedHashMultimap.create();

  /** The fields that any path leads into, and those that a hidden one does, spelled loosely. */
  private final Set<String> opened = new HashSet<>();

  private final Set<String> hiding = new HashSet<>();

  private final PlannedField root;
  private final AtomicInteger remembered = new AtomicInteger();

  /** Plans for a file whose folders give these fields. */
  public FieldPlan(ReadSpec readSpec, Map<String, @Nullable String> folders) {
    this.folders = folders;
    this.readSpec = readSpec;
    this.slots = new Slots(readSpec);
    this.clear = new ColumnFields(readSpec, false);
    this.masked = new ColumnFields(readSpec, true);
    this.hiddenColumns = readSpec.hiddenColumns();
    this.drop = new DropFields(readSpec);
    for (int column = 0; column < readSpec.columns().size(); column++) {
      String name = readSpec.columns().get(column).name();
      ColumnType type = readSpec.columns().get(column).type();
      List<String> own = readSpec.mapping().pathsOf(name);
      if (!type.parts().isEmpty() && !own.isEmpty()) {
        nestedColumns.put(slots.ofColumn(column), type);
      }
      for (String path : own) {
        candidates.put(loosely(path), column);
      }
      if (readSpec.mapping().sources().containsKey(name)) {
        own.forEach(path -> addAncestors(path, opened));
      }
    }
    drop.paths().forEach(path -> addAncestors(path, opened));
    readSpec.hiddenPaths().forEach(path -> addAncestors(path, hiding));
    this.root =
        new PlannedField(this, List.of(), new int[0], PlannedField.Handling.ACCEPT, true, false);
  }

  /** Returns the record itself, whose children are its fields. */
  public PlannedField root() {
    return root;
  }

  /** Returns the fields that a header or a schema names. */
  public List<PlannedField> fields(List<String> names) {
    return names.stream().map(name -> resolve(root, name)).toList();
  }

  /** Returns how many slots a batch needs. */
  public int width() {
    return slots.size() + folders.size();
  }

  public Slots slots() {
    return slots;
  }

  Map<String, @Nullable String> folders() {
    return folders;
  }

  /** Returns the types of the arrays, maps and structs that fields fill, by their slots. */
  Map<Integer, ColumnType> nestedColumns() {
    return nestedColumns;
  }

  /** Limits the cache, since the keys of a map may all differ. */
  @Override
  public boolean mayRemember(String name) {
    return name.length() <= LONGEST_REMEMBERED
        && remembered.get() < InputLimits.FIELDS
        && remembered.incrementAndGet() > 0;
  }

  @Override
  public synchronized PlannedField resolve(PlannedField parent, String name) {
    List<String> keys = Stream.concat(parent.keys().stream(), Stream.of(name)).toList();
    Map<?, ?> record = Map.of(name, PROBE);
    for (String key : Lists.reverse(parent.keys())) {
      record = Map.of(key, record);
    }
    try {
      return name.isBlank() && parent == root ? irregular(keys) : plan(parent, keys, record);
    } catch (BadValueException e) {
      return irregular(keys);
    }
  }

  private PlannedField plan(PlannedField parent, List<String> keys, Map<?, ?> record)
      throws BadValueException {
    List<Integer> filled = columnSlots(record, keys, false);
    boolean taken = !filled.isEmpty();
    filled.addAll(columnSlots(record, keys, true));
    List<Integer> rules = dropSlots(record, keys);
    boolean tested = !rules.isEmpty();
    filled.addAll(rules);
    filled.addAll(folderSlots(keys));
    boolean hidesInside = hiding.contains(loosely(String.join(".", keys)));
    boolean opens = hidesInside || opened.contains(loosely(String.join(".", keys)));
    boolean claimed = taken || parent.covers() || clear.ignored().removeFrom(record).isEmpty();
    boolean rest = readSpec.mapping().hasRest();

    if ((taken && hidesInside) || (rest && opens && !claimed && !filled.isEmpty())) {
      return irregular(keys);
    }
    return new PlannedField(
        this,
        keys,
        Ints.toArray(filled),
        claimed ? PlannedField.Handling.ACCEPT : unclaimed(tested, opens),
        opens,
        taken || parent.covers() || (tested && !rest));
  }

  /** Returns the slots that the field fills for the masked columns, or for all the others. */
  private List<Integer> columnSlots(Map<?, ?> record, List<String> keys, boolean ofMasked)
      throws BadValueException {
    List<Integer> filled = new ArrayList<>();
    for (int at : candidates.get(loosely(String.join(".", keys)))) {
      if (hiddenColumns.contains(readSpec.columns().get(at).name()) == ofMasked) {
        filled.addAll((ofMasked ? masked : clear).slotsFilled(at, record, keys));
      }
    }
    return filled;
  }

  private List<Integer> dropSlots(Map<?, ?> record, List<String> keys) throws BadValueException {
    List<Integer> filled = new ArrayList<>();
    for (int rule = 0; rule < readSpec.shaping().fieldRules().size(); rule++) {
      if (FieldPaths.isAt(drop.find(rule, record), keys)) {
        filled.add(slots.ofDropRule(rule));
      }
    }
    return filled;
  }

  private List<Integer> folderSlots(List<String> keys) {
    List<String> names = List.copyOf(folders.keySet());
    return IntStream.range(0, keys.size() == 1 ? names.size() : 0)
        .filter(at -> FieldNames.essence(keys.get(0)).equals(FieldNames.essence(names.get(at))))
        .mapToObj(at -> slots.size() + at)
        .toList();
  }

  private PlannedField.Handling unclaimed(boolean tested, boolean opens) {
    if (readSpec.mapping().hasRest() && !readSpec.allowsExtraFields() && !tested && !opens) {
      return PlannedField.Handling.GENERAL_READER;
    }
    if (readSpec.mapping().hasRest()) {
      return tested
          ? PlannedField.Handling.LEAVE_OVER_UNLESS_NULL
          : PlannedField.Handling.LEAVE_OVER;
    }
    return tested || opens || readSpec.allowsExtraFields()
        ? PlannedField.Handling.ACCEPT
        : PlannedField.Handling.REQUIRE_EMPTY;
  }

  private PlannedField irregular(List<String> keys) {
    return new PlannedField(
        this, keys, new int[0], PlannedField.Handling.GENERAL_READER, false, false);
  }

  private static void addAncestors(String path, Set<String> fields) {
    for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
      fields.add(loosely(path.substring(0, dot)));
    }
  }

  /** Returns a spelling that two paths share if any rule of the general reader could match them. */
  private static String loosely(String path) {
    return FieldNames.essence(path).toUpperCase(Locale.ROOT);
  }
}
