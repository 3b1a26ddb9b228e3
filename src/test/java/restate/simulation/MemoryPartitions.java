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
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * The partitions of a {@link MemoryHive}. An INSERT keeps its rows in memory. A partition that was
 * attached with a location has the rows of whichever files are in that folder when it is read.
 */
final class MemoryPartitions {
  private final SortedMap<PeriodHour, List<String>> inserted = new TreeMap<>();
  private final Map<PeriodHour, Location> folders = new HashMap<>();
  private final Map<PeriodHour, Integer> statistics = new HashMap<>();
  private final Map<String, List<String>> rowsOfFile = new HashMap<>();

  private final StagedRows reader = new StagedRows();

  StagedRows reader() {
    return reader;
  }

  /** Returns a row as a SELECT gives it: its values, and then its partition's keys. */
  List<Object> select(PeriodHour partition, String id) {
    return Stream.<Object>concat(reader.valuesOf(id).stream(), partition.values().stream())
        .toList();
  }

  Set<PeriodHour> names() {
    return inserted.keySet();
  }

  SortedMap<PeriodHour, List<String>> rows() {
    return new TreeMap<>(Maps.transformEntries(inserted, (partition, any) -> rows(partition)));
  }

  void add(PeriodHour partition) {
    inserted.putIfAbsent(partition, List.of());
  }

  void attach(PeriodHour partition, Location folder) {
    if (inserted.putIfAbsent(partition, List.of()) != null) {
      throw MemoryHive.serverError("PeriodHour already exists", 1);
    }
    folder.makeFolder();
    folders.put(partition, folder);
  }

  void overwrite(PeriodHour partition, List<String> rows) {
    files(partition).forEach(file -> file.location().delete());
    inserted.put(partition, rows);
  }

  /** Moves the source's files into the partition, in place of its own. */
  void load(PeriodHour partition, Location source, Location usualFolder) {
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
  void drop(Predicate<PeriodHour> which) {
    Maps.filterKeys(folders, which::test).values().forEach(Location::delete);
    Stream.of(inserted, folders, statistics).forEach(map -> map.keySet().removeIf(which));
  }

  void analyze(Predicate<PeriodHour> which) {
    names().stream().filter(which).forEach(one -> statistics.put(one, rows(one).size()));
  }

  /** Returns the lines of a query plan, or none unless all the partitions have folders. */
  List<String> plan(Set<PeriodHour> partitions) {
    if (!folders.keySet().containsAll(partitions)) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    int rows = partitions.stream().mapToInt(one -> statistics.getOrDefault(one, 0)).sum();
    boolean complete = statistics.keySet().containsAll(partitions);
    lines.add(
        "Statistics: Num rows: " + rows + " Basic stats: " + (complete ? "COMPLETE" : "NONE"));
    for (PeriodHour partition : partitions) {
      lines.add("partition values:");
      lines.addAll(keys(partition, " "));
      lines.add("location " + folders.get(partition).uri());
    }
    return lines;
  }

  static String name(PeriodHour partition) {
    return String.join("/", keys(partition, "="));
  }

  private static List<String> keys(PeriodHour partition, String separator) {
    return Streams.zip(
            PartitionKeys.of(Grain.HOUR).stream(),
            partition.values().stream(),
            (key, value) -> key + separator + value)
        .toList();
  }

  private List<String> rows(PeriodHour partition) {
    List<String> rows = new ArrayList<>(inserted.get(partition));
    for (FileEntry file : files(partition)) {
      rows.addAll(
          rowsOfFile.computeIfAbsent(file.location().uri(), any -> reader.ids(file.location())));
    }
    return rows;
  }

  private List<FileEntry> files(PeriodHour partition) {
    return folders.containsKey(partition) ? folders.get(partition).list() : List.of();
  }
}
