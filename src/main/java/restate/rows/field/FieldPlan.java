package restate.rows.field;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.format.InputFile;
import restate.format.batch.PlannedField;
import restate.format.record.FieldNames;
import restate.format.record.InputLimits;
import restate.format.record.TypedValue;
import restate.model.Column;
import restate.model.ReadSpec;
import restate.rows.MappedRecordReader;
import restate.rows.folder.FolderFields;
import restate.rows.mask.MaskStep;
import restate.rows.step.BadValueException;

/**
 * Decides once for each field of a file what the general reader decides for each record.
 *
 * <p>Each path of each column has a slot, and so has each rule of {@code source.drop} and each
 * folder's key. To learn which slots a field fills, the plan shows the general reader's own
 * matching a record that has only that field. So the two cannot come to disagree about a name.
 */
public final class FieldPlan {
  private static final int LONGEST_REMEMBERED = 200;
  private static final TypedValue PROBE = TypedValue.of(TypedValue.Kind.BOOLEAN, true);

  private final ReadSpec readSpec;
  private final FolderFields folders;
  private final ColumnFields clear;
  private final @Nullable MaskStep masked;
  private final DropFields drop;

  /** The columns that may read a field, by the {@link #loosely} spelled path of that field. */
  private final Multimap<String, Integer> candidates = LinkedHashMultimap.create();

  /** The fields that any path leads into, and those that a hidden one does, spelled loosely. */
  private final Set<String> opened = new HashSet<>();

  private final Set<String> hiding = new HashSet<>();
  private final int[] firstSlots;
  private final PlannedField root;
  private final AtomicInteger remembered = new AtomicInteger();

  public FieldPlan(ReadSpec readSpec, InputFile file, FolderFields folders) {
    this.folders = folders;
    this.readSpec = readSpec;
    this.clear = new ColumnFields(readSpec, file.name());
    this.masked = readSpec.shaping().masked().isEmpty() ? null : new MaskStep(readSpec, file);
    this.drop = new DropFields(readSpec);
    this.firstSlots = new int[readSpec.columns().size() + 1];
    for (int column = 0; column < readSpec.columns().size(); column++) {
      String name = readSpec.columns().get(column).name();
      List<String> own = readSpec.mapping().pathsOf(name);
      firstSlots[column + 1] = firstSlots[column] + Math.max(own.size(), 1);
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
    return (readSpec.mapsFields() ? MappedRecordReader.withoutBlanks(names) : names)
        .stream().map(this::named).toList();
  }

  public int slots() {
    return folderSlot(folders.values().size());
  }

  /** Returns the slot of a column's first path, which ends up with the column's value. */
  public int firstSlot(int column) {
    return firstSlots[column];
  }

  int dropSlot(int rule) {
    return firstSlots[firstSlots.length - 1] + rule;
  }

  /** Returns the slot that shows which records have a field of their own for a folder's key. */
  int folderSlot(int folder) {
    return dropSlot(readSpec.shaping().drop().size()) + folder;
  }

  FolderFields folders() {
    return folders;
  }

  String file() {
    return clear.file();
  }

  ReadSpec readSpec() {
    return readSpec;
  }

  DropFields drop() {
    return drop;
  }

  MaskStep masked() {
    return requireNonNull(masked);
  }

  /** Limits the cache, since the keys of a map may all differ. */
  public boolean mayRemember(String name) {
    return name.length() <= LONGEST_REMEMBERED
        && remembered.get() < InputLimits.FIELDS
        && remembered.incrementAndGet() > 0;
  }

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

  private PlannedField named(String name) {
    return resolve(root, name);
  }

  private PlannedField plan(PlannedField parent, List<String> keys, Map<?, ?> record)
      throws BadValueException {
    List<Integer> slots = columnSlots(record, keys, false);
    boolean taken = !slots.isEmpty();
    slots.addAll(columnSlots(record, keys, true));
    List<Integer> rules = drop.rulesFinding(record, keys);
    rules.forEach(rule -> slots.add(dropSlot(rule)));

    slots.addAll(folderSlots(keys));
    boolean hidesInside = hiding.contains(loosely(String.join(".", keys)));
    boolean opens = hidesInside || opened.contains(loosely(String.join(".", keys)));
    boolean claimed = taken || parent.covers() || clear.ignored().removeFrom(record).isEmpty();
    boolean rest = readSpec.mapping().hasRest();
    boolean tested = !rules.isEmpty();
    if ((taken && hidesInside) || (rest && opens && !claimed && !slots.isEmpty())) {
      return irregular(keys);
    }
    return new PlannedField(
        this,
        keys,
        Ints.toArray(slots),
        claimed ? PlannedField.Handling.ACCEPT : unclaimed(tested, opens),
        opens,
        taken || parent.covers() || (tested && !rest));
  }

  /** Returns the slots that the field fills for the masked columns, or for all the others. */
  private List<Integer> columnSlots(Map<?, ?> record, List<String> keys, boolean ofMasked)
      throws BadValueException {
    List<Integer> slots = new ArrayList<>();
    for (int at : candidates.get(loosely(String.join(".", keys)))) {
      Column column = readSpec.columns().get(at);
      if (readSpec.shaping().masked().contains(column.name()) == ofMasked) {
        for (int path : (ofMasked ? masked().fields() : clear).pathsFinding(column, record, keys)) {
          slots.add(firstSlot(at) + path);
        }
      }
    }
    return slots;
  }

  private List<Integer> folderSlots(List<String> keys) {
    return IntStream.range(0, keys.size() == 1 ? folders.values().size() : 0)
        .filter(folder -> FolderFields.isSame(keys.get(0), folders.keys().get(folder)))
        .mapToObj(this::folderSlot)
        .toList();
  }

  private PlannedField.Handling unclaimed(boolean tested, boolean opens) {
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

  ColumnFields mapper() {
    return clear;
  }
}
