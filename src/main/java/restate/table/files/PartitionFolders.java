package restate.table.files;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.TreeMultimap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.model.PartitionSpec;
import restate.model.PeriodHour;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.Workers;

/** The {@code key=value} folders below a table's own. No catalog is asked about them. */
public record PartitionFolders(Location root, PartitionSpec keys, boolean byPeriod) {
  private static final String FIRST_HOUR = "0001010100";

  /** A folder on the way to partitions, with those of the wanted times that it may have. */
  private record Branch(Location folder, List<String> values, Optional<Set<String>> times) {}

  public Location folderOf(Partition partition) {
    return root.child(keys.path(partition));
  }

  /** Lists each folder that may have rows of these hours, with all that is in it. */
  public SortedMap<Partition, List<FileEntry>> list(Collection<PeriodHour> hours) {
    SetMultimap<String, String> timesByPeriod = TreeMultimap.create();
    for (PeriodHour hour : hours) {
      hour.hour()
          .ifPresent(one -> timesByPeriod.put(byPeriod ? hour.period() : "", keys.timeOf(one)));
    }
    SortedMap<Partition, List<FileEntry>> found = new TreeMap<>();
    for (String period : timesByPeriod.keySet()) {
      found.putAll(listPartitions(partitionsOf(timesByPeriod.get(period), period)));
    }
    return found;
  }

  /** Returns the partitions of these times that may have a folder. The period may be empty. */
  public List<Partition> partitionsOf(Set<String> times, String period) {
    return partitions(Optional.of(times), period, any -> true);
  }

  /** Returns the shared partitions before this event hour that have a folder. */
  public List<Partition> partitionsBefore(EventHour hour) {
    return partitions(Optional.empty(), "", values -> mayBeBefore(values, hour)).stream()
        .filter(partition -> keys.isBefore(partition, hour))
        .toList();
  }

  /** Lists the folders of these partitions, and leaves out those that do not exist. */
  public SortedMap<Partition, List<FileEntry>> listPartitions(Collection<Partition> partitions) {
    Map<Partition, List<FileEntry>> found = new ConcurrentHashMap<>();
    Workers.map(
        partitions,
        partition -> {
          List<FileEntry> entries = folderOf(partition).list();
          if (!entries.isEmpty() || folderOf(partition).exists()) {
            found.put(partition, entries);
          }
          return entries;
        });
    return new TreeMap<>(found);
  }

  /** Returns the data files among a folder's entries. Readers pass over hidden and empty ones. */
  public static List<FileEntry> dataFiles(List<FileEntry> entries) {
    return entries.stream()
        .filter(entry -> !isHidden(entry))
        .flatMap(
            entry ->
                entry.isFolder()
                    ? dataFiles(entry.location().list()).stream()
                    : Stream.of(entry).filter(file -> file.size() > 0))
        .toList();
  }

  public static boolean isHidden(FileEntry entry) {
    return entry.name().startsWith(".") || entry.name().startsWith("_");
  }

  /** Removes a partition's folder if it is empty, and then any empty folders above it. */
  public void removeIfEmpty(Partition partition) {
    Folders.removeEmptyBelow(root, folderOf(partition));
  }

  /**
   * Returns the partitions that may have a folder. With no times given, those are of any time.
   *
   * @param wanted is asked about the values of the first keys, before their folder is listed
   */
  private List<Partition> partitions(
      Optional<Set<String>> times, String period, Predicate<List<String>> wanted) {
    List<Branch> level = List.of(new Branch(root, List.of(), times));
    for (PartitionKey key : keys.keys()) {
      level =
          Workers.map(level, branch -> below(branch, key)).stream()
              .flatMap(List::stream)
              .filter(branch -> wanted.test(branch.values()))
              .toList();
    }
    return Lists.transform(level, leaf -> new Partition(leaf.values(), period));
  }

  /** Returns false if no partition whose first keys have these values is before the hour. */
  private boolean mayBeBefore(List<String> firstValues, EventHour hour) {
    List<String> earliest = new ArrayList<>(firstValues);
    for (PartitionKey key : keys.keys().subList(firstValues.size(), keys.keys().size())) {
      earliest.add(key.isTime() ? key.format(FIRST_HOUR) : "");
    }
    Partition first = new Partition(earliest, "");
    return keys.timeOf(first).isEmpty() || keys.isBefore(first, hour);
  }

  private static List<Branch> below(Branch branch, PartitionKey key) {
    Map<String, Optional<Set<String>>> children = new TreeMap<>();
    if (key.isTime() && branch.times().isPresent()) {
      branch.times().get().stream()
          .collect(groupingBy(key::format, toSet()))
          .forEach((value, times) -> children.put(value, Optional.of(times)));
    } else {
      branch.folder().names().stream()
          .filter(name -> name.startsWith(key.name() + "="))
          .forEach(name -> children.put(Partition.parse(name).values().get(0), branch.times()));
    }
    List<Branch> branches = new ArrayList<>();
    children.forEach(
        (value, times) ->
            branches.add(
                new Branch(
                    branch.folder().child(Partition.folderName(key.name(), value)),
                    Stream.concat(branch.values().stream(), Stream.of(value)).toList(),
                    times)));
    return branches;
  }
}
