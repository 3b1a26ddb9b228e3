package restate.table.hive.purge;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import restate.model.Partition;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.OldFiles;
import restate.table.hive.core.HiveTable;

/**
 * Cleans the data files that no query reads: those of a partition that was dropped without its
 * files, of a failed statement, or in the trash. They lose only the erased rows, because someone
 * may mean to attach them again. Another job's are only searched. No statement of restate's may be
 * running.
 */
record OrphanedFiles(HiveTable table, OldFiles.Cleaner cleaner) {
  private static final String WORK_FOLDER = ".hive-staging";
  private static final Pattern HIDDEN = Pattern.compile("(?:.*/)?[._].*");
  private static final Pattern NO_DATA = Pattern.compile("\\..*\\.crc|_(?!tmp).*");

  /** Deletes the work folders of statements that Hive never ended. */
  void deleteWorkFolders(Location folder) {
    delete(
        Folders.tree(folder).stream()
            .filter(entry -> entry.name().startsWith(WORK_FOLDER))
            .toList());
  }

  /**
   * Cleans the table's own folder, in whose partitions Hive has found no erased row. It passes over
   * the only folder of each partition, and over files that restate would not have put there. An
   * acid table's partitions are Hive's to clean, and its compactor may be at work in them.
   */
  void cleanTable(Location folder, Set<Partition> attached) {
    FileOwners owners = new FileOwners(table);
    ListMultimap<Partition, FileEntry> maybeLive = ArrayListMultimap.create();
    SetMultimap<Partition, String> homes = HashMultimap.create();
    List<FileEntry> orphaned = new ArrayList<>();
    List<FileEntry> work = new ArrayList<>();
    for (FileEntry entry : Folders.tree(folder)) {
      String path = Folders.pathBelow(folder, entry.location()).orElse("");
      Optional<DataPath> parts = DataPath.of(table.shape().keys(), path);
      Optional<DataPath> inPartition = parts.filter(one -> attached.contains(one.partition()));
      Optional<DataPath> read = inPartition.filter(one -> !HIDDEN.matcher(one.rest()).matches());
      boolean isWork = path.contains(WORK_FOLDER);
      boolean matters = isWork || (parts.isPresent() && isData(entry));
      if (!matters || (table.isAcid() && inPartition.isPresent())) {
        continue;
      }
      if (!owners.isOwn(path)) {
        if (read.isEmpty() && isData(entry)) {
          cleaner.search(entry);
        }
      } else if (isWork) {
        work.add(entry);
      } else if (read.isPresent()) {
        maybeLive.put(read.get().partition(), entry);
        homes.put(read.get().partition(), read.get().home());
      } else {
        orphaned.add(entry);
      }
    }
    delete(work);
    orphaned.forEach(file -> cleaner.clean(file, true));
    maybeLive.entries().stream()
        .filter(file -> homes.get(file.getKey()).size() > 1)
        .forEach(file -> cleaner.clean(file.getValue(), false));
  }

  /** Cleans every file below a folder that no table reads. The test is given each file's path. */
  void cleanAll(Location folder, Predicate<String> isOwn) {
    for (FileEntry file : Folders.tree(folder)) {
      if (isData(file) && isOwn.test(Folders.pathBelow(folder, file.location()).orElse(""))) {
        cleaner.clean(file, true);
      } else if (isData(file)) {
        cleaner.search(file);
      }
    }
  }

  private static boolean isData(FileEntry entry) {
    return !entry.isFolder() && entry.size() > 0 && !NO_DATA.matcher(entry.name()).matches();
  }

  private void delete(List<FileEntry> listed) {
    table.access().lockCheck().run();
    listed.forEach(entry -> entry.location().delete());
  }
}
