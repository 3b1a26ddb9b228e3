package restate.table.hive.purge;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.SetMultimap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import restate.model.Partition;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.OldFiles;

/**
 * Cleans the data files that no query reads: those of a partition that was dropped without its
 * files, of a failed statement, or in the trash. They lose only the erased rows, because someone
 * may mean to attach them again. No statement of restate's may be running.
 */
record OrphanedFiles(OldFiles.Cleaner cleaner, FencedDeleter deleter) {
  private static final String WORK_FOLDER = ".hive-staging";
  private static final Pattern HIDDEN = Pattern.compile("(?:.*/)?[._].*");
  private static final Pattern NO_DATA = Pattern.compile("\\..*\\.crc|_(?!tmp).*");

  /** Deletes the work folders of statements that Hive never ended. */
  void deleteWorkFolders(Location folder) {
    deleteWorkFolders(Folders.tree(folder));
  }

  /**
   * Cleans the table's own folder, in whose partitions Hive has found no erased row. It passes over
   * the only folder of each partition, and over files that restate would not have put there.
   *
   * @param acid whether the partitions are Hive's to clean. Its compactor may be at work in them.
   */
  void cleanTable(Location folder, Collection<Partition> partitions, boolean acid) {
    Set<String> attached = partitions.stream().map(DataPath::keyOf).collect(toSet());
    ListMultimap<String, FileEntry> maybeLive = ArrayListMultimap.create();
    SetMultimap<String, String> homes = HashMultimap.create();
    List<FileEntry> orphaned = new ArrayList<>();
    List<FileEntry> ownEntries = new ArrayList<>();
    for (FileEntry entry : Folders.tree(folder)) {
      String path = Folders.pathBelow(folder, entry.location()).orElse("");
      DataPath parts = DataPath.of(path).orElse(null);
      boolean inPartition = parts != null && attached.contains(parts.partition());
      if (acid && inPartition) {
        continue;
      }
      ownEntries.add(entry);
      if (parts == null || !isData(entry) || path.contains(WORK_FOLDER)) {
        continue;
      }
      if (inPartition && !HIDDEN.matcher(parts.rest()).matches()) {
        maybeLive.put(parts.partition(), entry);
        homes.put(parts.partition(), parts.home());
      } else {
        orphaned.add(entry);
      }
    }
    deleteWorkFolders(ownEntries);
    orphaned.forEach(file -> cleaner.clean(file, true));
    maybeLive.entries().stream()
        .filter(file -> homes.get(file.getKey()).size() > 1)
        .forEach(file -> cleaner.clean(file.getValue(), false));
  }

  /** Cleans every file below a folder that no table reads. */
  void cleanAll(Location folder) {
    Folders.tree(folder).stream()
        .filter(OrphanedFiles::isData)
        .forEach(file -> cleaner.clean(file, true));
  }

  private static boolean isData(FileEntry entry) {
    return !entry.isFolder() && entry.size() > 0 && !NO_DATA.matcher(entry.name()).matches();
  }

  private void deleteWorkFolders(List<FileEntry> listed) {
    deleter.lockCheck().run();
    listed.stream()
        .filter(entry -> entry.name().startsWith(WORK_FOLDER))
        .forEach(entry -> entry.location().delete());
  }
}
