package restate.table.hive.load;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.table.PeriodReplacement;
import restate.table.TableRowCounts;
import restate.table.files.DataFileName;
import restate.table.files.FileContents;
import restate.table.files.PartitionFolders;
import restate.table.files.TimeCounts;
import restate.table.hive.core.HiveTable;

/**
 * Checks a period's files in the usual folders, by their names and times. It serves a table whose
 * files restate writes, and which exists. Each shared partition is listed only once, so an instance
 * must not outlast the first change to the table.
 */
final class CommittedFiles {
  private final HiveTable table;
  private final FileContents contents;
  private final Map<String, Map<Partition, List<FileEntry>>> listedByTime = new HashMap<>();

  CommittedFiles(HiveTable table, FileContents contents) {
    this.table = table;
    this.contents = contents;
  }

  /**
   * Returns true if the period has the rows of its last commit, and no file shows a change since.
   *
   * @param near where the period may have rows, besides its recorded hours
   */
  boolean areAsCommitted(PeriodId period, Set<PeriodHour> near) {
    SortedMap<PeriodHour, Long> recorded = TableRowCounts.recorded(table.ledger(), period);
    PartitionFolders folders = table.folders();
    Map<Partition, List<FileEntry>> held =
        folders.byPeriod()
            ? listOwnPartitions(period)
            : listShared(Sets.union(recorded.keySet(), near));
    long committed = table.ledger().scans().committedAt(period).toEpochMilli();
    TimeCounts found = new TimeCounts(table.shape().keys());
    for (Map.Entry<Partition, List<FileEntry>> folder : held.entrySet()) {
      List<FileEntry> files = PartitionFolders.dataFiles(folder.getValue());
      if (folders.byPeriod() && files.isEmpty()) {
        return false;
      }
      for (FileEntry file : files) {
        Optional<DataFileName> name = DataFileName.parse(file.name());
        if (folders.byPeriod() && !isUnchanged(file, name, committed)) {
          return false;
        }
        Map<String, Long> rows = contents.rows(folder.getKey(), file, List.of(period.digits()));
        if (!rows.isEmpty()
            && (name.isEmpty() ? !folders.byPeriod() : !isUnchanged(file, name, committed))) {
          return false;
        }
        found.add(folder.getKey(), rows);
      }
    }
    return found.match(recorded);
  }

  /**
   * Refuses a period that has rows in another program's file, since restate never touches those.
   */
  void checkAllAreOurs(PeriodReplacement one) {
    List<String> others = new ArrayList<>();
    for (Map.Entry<Partition, List<FileEntry>> folder : listShared(one.touched()).entrySet()) {
      List<FileEntry> foreign =
          folder.getValue().stream()
              .filter(entry -> DataFileName.parse(entry.name()).isEmpty())
              .toList();
      for (FileEntry file : PartitionFolders.dataFiles(foreign)) {
        if (!contents.rows(folder.getKey(), file, List.of(one.period().digits())).isEmpty()) {
          others.add(file.location().toString());
        }
      }
    }
    if (!others.isEmpty()) {
      throw new Refusal(
          "Period "
              + one.period()
              + " has rows in "
              + Wording.some(others)
              + ", which restate did not write and never touches.\nMove that away, or write it again without those rows. Then: restate reprocess --process-time "
              + one.period());
    }
  }

  /** Returns the shared partitions that may have rows of these hours, with all that is in them. */
  private Map<Partition, List<FileEntry>> listShared(Set<PeriodHour> hours) {
    PartitionSpec keys = table.shape().keys();
    Map<String, PeriodHour> byTime = new HashMap<>();
    hours.forEach(one -> one.hour().ifPresent(hour -> byTime.put(keys.timeOf(hour), one)));
    Map<String, PeriodHour> unlisted =
        Map.copyOf(Maps.filterKeys(byTime, time -> !listedByTime.containsKey(time)));
    Map<Partition, List<FileEntry>> found = table.folders().list(unlisted.values());
    unlisted.keySet().forEach(time -> listedByTime.put(time, new HashMap<>()));
    found.forEach(
        (partition, entries) ->
            requireNonNull(listedByTime.get(keys.timeOf(partition).orElseThrow()))
                .put(partition, entries));
    Map<Partition, List<FileEntry>> held = new TreeMap<>();
    byTime.keySet().forEach(time -> held.putAll(requireNonNull(listedByTime.get(time))));
    return held;
  }

  /** A partition whose usual folder is missing has no entries. */
  private Map<Partition, List<FileEntry>> listOwnPartitions(PeriodId period) {
    Set<Partition> partitions = table.partitions(Optional.of(period));
    Map<Partition, List<FileEntry>> held = table.folders().listPartitions(partitions);
    partitions.forEach(partition -> held.putIfAbsent(partition, List.of()));
    return held;
  }

  /** A merged file is written whenever one of its periods changes, so its time shows nothing. */
  private static boolean isUnchanged(FileEntry file, Optional<DataFileName> name, long committed) {
    return file.modified() <= committed || name.filter(DataFileName::isMerged).isPresent();
  }
}
