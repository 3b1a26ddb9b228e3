package restate.table.iceberg.purge;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;

/**
 * The files that have unwanted values, and that no snapshot needs.
 *
 * @param deletable those that are surely this table's, and that no writer can still commit
 * @param doubtful the others
 * @param folders those that are named for a value, each before its parent
 */
record Orphans(List<Location> deletable, List<Location> doubtful, List<Location> folders) {

  /** Deletes what it may, and returns the files that stay. */
  List<Location> delete() {
    List<Location> left = Collections.synchronizedList(new ArrayList<>(doubtful));
    Folders.forEach(
        deletable,
        file -> file,
        file -> {
          file.deleteQuietly();
          if (file.exists()) {
            left.add(file);
          }
        });
    for (Location folder : folders) {
      // Hadoop's checksums outlast a file that something else has deleted.
      if (folder.list().stream().allMatch(Orphans::isChecksum)) {
        folder.list().stream()
            .filter(Orphans::isChecksum)
            .forEach(file -> file.location().delete());
        Folders.removeEmpty(folder);
      }
    }
    return left;
  }

  boolean hasEmptyFolder() {
    return folders.stream()
        .anyMatch(folder -> folder.list().stream().allMatch(Orphans::isChecksum));
  }

  static boolean isChecksum(FileEntry entry) {
    return entry.name().matches("\\..*\\.crc");
  }
}
