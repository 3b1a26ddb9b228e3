package restate.table.hive.load;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.Partition;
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
 * files restate writes, and which exists.
 */
record CommittedFiles(HiveTable table, FileContents contents) {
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
            : folders.list(Sets.union(recorded.keySet(), near));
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
    table
        .folders()
        .list(one.touched())
        .forEach(
            (partition, entries) ->
                PartitionFolders.dataFiles(entries).stream()
                    .filter(
                        file ->
                            DataFileName.parse(file.name()).isEmpty() || !entries.contains(file))
                    .filter(
                        file ->
                            !contents
                                .rows(partition, file, List.of(one.period().digits()))
                                .isEmpty())
                    .forEach(file -> others.add(file.location().toString())));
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
