package restate.simulation;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;

/**
 * The partitions of a {@link MemoryHive}. Each has the rows of whichever files are in its folder
 * when it is read, and statistics that only a statement changes.
 */
final class MemoryPartitions {
  private final MemoryMetastore table;
  private final SortedMap<Partition, Location> folders = new TreeMap<>();
  private final Map<Partition, Integer> statistics = new HashMap<>();

  /** A row, with the values of its data file and of its partition by their names. */
  record Row(Partition partition, Map<String, String> values) {
    String id() {
      return values.get("id");
    }

    /** Returns null for a row that another job has written. */
    String period() {
      return values.get(PartitionKeys.PROCESS_TIME);
    }

    /** Returns the digits of the row's own event hour. */
    String hour() {
      return SqlText.digits(values.get("event_time")).substring(0, Grain.HOUR.digits());
    }
  }

  MemoryPartitions(MemoryMetastore table) {
    this.table = table;
  }

  /** Returns each partition's folder, as the metastore has it. */
  SortedMap<Partition, Location> folders() {
    return Collections.unmodifiableSortedMap(folders);
  }

  Optional<Integer> statistics(Partition partition) {
    return Optional.ofNullable(statistics.get(partition));
  }

  List<Row> rows(Predicate<Partition> which) {
    return folders.keySet().stream()
        .filter(which)
        .flatMap(partition -> rows(partition, folders.get(partition)).stream())
        .toList();
  }

  /** Returns the rows that a folder has, whether or not it is that partition's. */
  List<Row> rows(Partition partition, Location folder) {
    List<Row> rows = new ArrayList<>();
    Map<String, String> keys = table.keysOf(partition);
    for (List<String> fields : OrcText.readAll(folder)) {
      Map<String, String> values = new HashMap<>(keys);
      Streams.forEachPair(table.columns().keySet().stream(), fields.stream(), values::put);
      rows.add(new Row(partition, values));
    }
    return rows;
  }

  /** Adds a partition with its usual folder, unless it exists. */
  void add(Partition partition) {
    folders.computeIfAbsent(partition, table::usualFolder).makeFolder();
  }

  void move(Partition partition, Location folder) {
    checkState(folders.containsKey(partition), "%s does not exist", partition);
    folders.put(partition, folder);
    statistics.remove(partition);
  }

  /** Deletes the files that an INSERT OVERWRITE replaces. The partition need not exist yet. */
  void clear(Partition partition) {
    files(folderOf(partition)).forEach(file -> file.location().delete());
  }

  /** Writes a task's file, whose name is the same each time. */
  void write(Partition partition, List<List<String>> rows) {
    OrcText.write(folderOf(partition).child("000000_0"), table.columns(), rows);
  }

  void drop(Predicate<Partition> which) {
    if (table.purges()) {
      for (Location folder : Maps.filterKeys(folders, which::test).values()) {
        folder.delete();
        if (folder.uri().startsWith(table.folder().uri() + "/")) {
          Folders.removeEmptyBelow(table.folder(), folder.parent());
        }
      }
    }
    Stream.of(folders, statistics).forEach(map -> map.keySet().removeIf(which));
  }

  void analyze(Predicate<Partition> which) {
    Maps.filterKeys(folders, which::test)
        .forEach((partition, folder) -> statistics.put(partition, rows(partition, folder).size()));
  }

  /** Returns the lines of the plan of a query that reads these partitions. */
  List<String> plan(Predicate<Partition> which) {
    Set<Partition> partitions = Sets.filter(folders.keySet(), which::test);
    List<String> lines = new ArrayList<>();
    int rows = partitions.stream().mapToInt(one -> statistics.getOrDefault(one, 0)).sum();
    boolean complete = statistics.keySet().containsAll(partitions);
    lines.add(
        "Statistics: Num rows: " + rows + " Basic stats: " + (complete ? "COMPLETE" : "NONE"));
    for (Partition partition : partitions) {
      lines.add("partition values:");
      table.keysOf(partition).forEach((key, value) -> lines.add(key + " " + value));
      lines.add("location " + folders.get(partition).uri());
    }
    return lines;
  }

  /** Lists a folder without the names that every reader passes over. */
  static List<FileEntry> files(Location folder) {
    return folder.list().stream().filter(entry -> isVisible(entry.name())).toList();
  }

  static boolean isVisible(String name) {
    return !name.startsWith(".") && !name.startsWith("_");
  }

  private Location folderOf(Partition partition) {
    return folders.getOrDefault(partition, table.usualFolder(partition));
  }
}
