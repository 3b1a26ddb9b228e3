package restate.table.iceberg.commit;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import restate.model.TableName;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.table.iceberg.catalog.StorageFileIO;

/**
 * Says in the state folder that an attempt may commit to a table, and where its files are. It is
 * written before any of those, and deleted once the attempt is over and has left none behind.
 *
 * @param uuid the table's
 * @param sequence the table's last sequence number when the attempt began
 * @param folder has the attempt's data files
 */
record AttemptNote(String attempt, TableName table, String uuid, long sequence, String folder) {
  static Location folderIn(TableFolders folders) {
    return folders.state().child("attempts");
  }

  /** Returns the start of the names of the attempt's manifests and manifest lists. */
  String prefix() {
    return "restate-" + attempt + "-";
  }

  /**
   * Deletes the attempt's files that no snapshot has. No commit of the attempt may still be able to
   * land.
   */
  void deleteUnusedFiles(BaseTable current) {
    TableMetadata metadata = current.operations().current();
    Location data = StorageFileIO.open(current, folder);
    Location manifests =
        StorageFileIO.open(current, current.operations().metadataFileLocation("any")).parent();
    Set<Location> unused = new HashSet<>(Lists.transform(data.list(), FileEntry::location));
    manifests.names().stream()
        .filter(name -> name.startsWith(prefix()))
        .map(manifests::child)
        .forEach(unused::add);
    Consumer<String> keep = uri -> unused.remove(StorageFileIO.open(current, uri));
    Set<String> visited = new HashSet<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      if (snapshot.sequenceNumber() >= sequence && !unused.isEmpty()) {
        keep.accept(snapshot.manifestListLocation());
        for (ManifestFile manifest : snapshot.allManifests(current.io())) {
          if (manifest.sequenceNumber() >= sequence && visited.add(manifest.path())) {
            keep.accept(manifest.path());
            forEachDataFile(current, manifest, keep);
          }
        }
      }
    }
    unused.forEach(Location::delete);
    Folders.removeEmptyBelow(data.parent().parent(), data);
  }

  private static void forEachDataFile(Table table, ManifestFile manifest, Consumer<String> action) {
    if (manifest.content() == ManifestContent.DATA) {
      try (CloseableIterable<String> paths =
          ManifestFiles.readPaths(manifest, table.io(), table.specs())) {
        paths.forEach(action);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
