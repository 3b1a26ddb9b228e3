package restate.table.hive.purge;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import restate.ledger.PrivacyHistory;
import restate.model.ErasedValues;
import restate.model.MaskKey;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.hive.core.FileChange;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.PartitionSql;
import restate.table.hive.sql.TableSql;

/**
 * The partitions and folders that are named for a key's value that must not be kept. They can
 * outlast their rows: an acid table keeps its emptied partitions, and others may keep the folders.
 *
 * @param tests tells the unwanted values of each column key that may have any
 */
record UnwantedNames(HiveTable table, Map<PartitionKey, Predicate<String>> tests) {
  static UnwantedNames erased(HiveTable table) {
    Map<PartitionKey, Predicate<String>> tests = new HashMap<>();
    for (ErasedValues values : table.ledger().erasures().values()) {
      columnKeys(table).stream()
          .filter(key -> key.name().equals(values.column()))
          .forEach(key -> tests.merge(key, values::contains, Predicate::or));
    }
    return new UnwantedNames(table, tests);
  }

  /** Returns those that have a clear value of a masked column. */
  static UnwantedNames unmasked(HiveTable table) {
    Set<String> masked = PrivacyHistory.of(table.ledger()).rules().masked().keySet();
    Predicate<String> isClear = value -> !value.matches(MaskKey.MASK);
    return new UnwantedNames(
        table,
        Maps.toMap(
            columnKeys(table).stream().filter(key -> masked.contains(key.name())).toList(),
            any -> isClear));
  }

  boolean isEmpty() {
    return tests.isEmpty();
  }

  /** Returns restate's partitions that have such a name and no rows. */
  Set<Partition> vacated() {
    Set<Partition> vacated = new TreeSet<>();
    Set<Partition> all = isEmpty() ? Set.of() : table.partitions(Optional.empty());
    PartitionSql sql = new PartitionSql(table.sql());
    for (PartitionKey key : tests.keySet()) {
      int at = table.shape().keys().keys().indexOf(key);
      ListMultimap<String, Partition> byValue =
          Multimaps.index(
              Sets.filter(
                  all,
                  one ->
                      isUnwanted(key, one.values().get(at))
                          && (one.period().isEmpty() || table.ledger().isOwn(one.period()))),
              one -> sql.asQueried(one).values().get(at));
      for (List<String> values :
          Iterables.partition(byValue.keySet(), TableSql.PARTITIONS_PER_LIST)) {
        Set<Partition> filled = sql.withFiles(table.session(), sql.having(key, values), 1);
        values.stream()
            .flatMap(value -> byValue.get(value).stream())
            .filter(one -> !filled.contains(sql.asQueried(one)))
            .forEach(vacated::add);
      }
    }
    return vacated;
  }

  /** No later run fills a partition with such a name, so the drop needs no fence. */
  void dropVacated() {
    if (table.schema().layout().hasOwnFiles()) {
      FileChange.dropping(table, vacated()).forEach(step -> requireNonNull(step.action()).run());
    } else {
      table.sql().drop(vacated()).forEach(table::execute);
    }
  }

  /**
   * Returns the files and the empty folders that have such a name in their paths, and are in no
   * partition.
   *
   * @param root the table's folder, or a copy of it
   * @param isOwn tells by its path whether a file is restate's
   */
  List<FileEntry> leftIn(Location root, Set<Partition> attached, Predicate<String> isOwn) {
    List<FileEntry> left = new ArrayList<>();
    for (FileEntry entry : isEmpty() ? List.<FileEntry>of() : Folders.tree(root)) {
      String path =
          Folders.pathBelow(root, entry.location()).orElse("") + (entry.isFolder() ? "/" : "");
      if (isIn(path)
          && DataPath.of(table.shape().keys(), path)
              .filter(parts -> attached.contains(parts.partition()))
              .isEmpty()
          && (entry.isFolder() ? entry.location().list().isEmpty() : isOwn.test(path))) {
        left.add(entry);
      }
    }
    return left;
  }

  /** Deletes what {@link #leftIn} finds, and the folders that are then empty. */
  void deleteIn(Location root, Set<Partition> attached, Predicate<String> isOwn) {
    List<FileEntry> left = leftIn(root, attached, isOwn);
    table.access().lockCheck().run();
    for (FileEntry entry : left) {
      if (!entry.isFolder()) {
        entry.location().delete();
      }
      Folders.removeEmptyBelow(
          root, entry.isFolder() ? entry.location() : entry.location().parent());
    }
  }

  private boolean isIn(String path) {
    return Splitter.on('/').splitToStream(path).anyMatch(this::isUnwantedFolder);
  }

  private boolean isUnwantedFolder(String name) {
    return tests.keySet().stream()
        .filter(key -> name.startsWith(key.name() + "="))
        .anyMatch(key -> isUnwanted(key, Partition.parse(name).values().get(0)));
  }

  private boolean isUnwanted(PartitionKey key, String value) {
    return !value.equals(PartitionKey.NULL) && requireNonNull(tests.get(key)).test(value);
  }

  private static List<PartitionKey> columnKeys(HiveTable table) {
    return table.exists() ? table.shape().keys().columnKeys() : List.of();
  }
}
