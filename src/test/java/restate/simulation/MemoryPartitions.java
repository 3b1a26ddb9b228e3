package restate.simulation;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * The partitions of a {@link MemoryHive}. An INSERT keeps its rows in memory. A partition that was
 * attached with a location has the rows of whichever files are in that folder when it is read.
 */
final class MemoryPartitions {
  private final SortedMap<Partition, List<String>> inserted = new TreeMap<>();
  private final Map<Partition, Location> folders = new HashMap<>();
  private final Map<Partition, Integer> statistics = new HashMap<>();
  private final Map<String, List<String>> rowsOfFile = new HashMap<>();

  private final StagedRows reader = new StagedRows();

  StagedRows reader() {
    return reader;
  }

  /** Returns a row as a SELECT gives it: its values, and then its partition's keys. */
  List<Object> select(Partition partition, String id) {
    return Stream.<Object>concat(reader.valuesOf(id).stream(), partition.values().stream())
        .toList();
  }

  Set<Partition> names() {
    return inserted.keySet();
  }

  SortedMap<Partition, List<String>> rows() {
    return new TreeMap<>(Maps.transformEntries(inserted, (partition, any) -> rows(partition)));
  }

  void add(Partition partition) {
    inserted.putIfAbsent(partition, List.of());
  }

  void attach(Partition partition, Location folder) {
    if (inserted.putIfAbsent(partition, List.of()) != null) {
      throw MemoryHive.serverError("Partition already exists", 1);
    }
    folder.makeFolder();
    folders.put(partition, folder);
  }

  void overwrite(Partition partition, List<String> rows) {
    files(partition).forEach(file -> file.location().delete());
    inserted.put(partition, rows);
  }

  /** Moves the source's files into the partition, in place of its own. */
  void load(Partition partition, Location source, Location usualFolder) {
    List<FileEntry> incoming = filesToLoad(source);
    overwrite(partition, List.of());
    Location folder = folders.computeIfAbsent(partition, any -> usualFolder);
    folder.makeFolder();
    incoming.forEach(file -> file.location().renameUnlessTaken(folder.child(file.name())));
  }

  @CanIgnoreReturnValue
  static List<FileEntry> filesToLoad(Location source) {
    List<FileEntry> files = source.list();
    if (files.isEmpty()) {
      throw MemoryHive.serverError("No files matching path " + source, 40_000);
    }
    return files;
  }

  /** Drops partitions, and deletes their folders. */
  void drop(Predicate<Partition> which) {
    Maps.filterKeys(folders, which::test).values().forEach(Location::delete);
    Stream.of(inserted, folders, statistics).forEach(map -> map.keySet().removeIf(which));
  }

  void analyze(Predicate<Partition> which) {
    names().stream().filter(which).forEach(one -> statistics.put(one, rows(one).size()));
  }

  /** Returns the lines of a query plan, or none unless all the partitions have folders. */
  List<String> plan(Set<Partition> partitions) {
    if (!folders.keySet().containsAll(partitions)) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    int rows = partitions.stream().mapToInt(one -> statistics.getOrDefault(one, 0)).sum();
    boolean complete = statistics.keySet().containsAll(partitions);
    lines.add(
        "Statistics: Num rows: " + rows + " Basic stats: " + (complete ? "COMPLETE" : "NONE"));
    for (Partition partition : partitions) {
      lines.add("partition values:");
      lines.addAll(keys(partition, " "));
      lines.add("location " + folders.get(partition).uri());
    }
    return lines;
  }

  static String name(Partition partition) {
    return String.join("/", keys(partition, "="));
  }

  private static List<String> keys(Partition partition, String separator) {
    return Streams.zip(
            PartitionKeys.of(Grain.HOUR).stream(),
            partition.values().stream(),
            (key, value) -> key + separator + value)
        .toList();
  }

  private List<String> rows(Partition partition) {
    List<String> rows = new ArrayList<>(inserted.get(partition));
    for (FileEntry file : files(partition)) {
      rows.addAll(
          rowsOfFile.computeIfAbsent(file.location().uri(), any -> reader.ids(file.location())));
    }
    return rows;
  }

  private List<FileEntry> files(Partition partition) {
    return folders.containsKey(partition) ? folders.get(partition).list() : List.of();
  }
}
