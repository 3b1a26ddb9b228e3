package restate.table.iceberg.commit;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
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
  void deleteUnusedFiles(BaseTable current) throws IOException {
    TableMetadata metadata = current.operations().current();
    Location data = StorageFileIO.open(current, folder);
    Location manifests =
        StorageFileIO.open(current, current.operations().metadataFileLocation("any")).parent();
    FileKeys keys = new FileKeys();
    Map<String, Location> unused = new HashMap<>();
    Stream.concat(
            data.list().stream().map(FileEntry::location),
            manifests.names().stream()
                .filter(name -> name.startsWith(prefix()))
                .map(manifests::child))
        .forEach(file -> unused.put(keys.of(file), file));
    Consumer<String> keep = uri -> unused.remove(keys.of(uri));
    Set<String> visited = new HashSet<>();
    for (Snapshot snapshot : metadata.snapshots()) {
      if (snapshot.sequenceNumber() >= sequence && !unused.isEmpty()) {
        keep.accept(snapshot.manifestListLocation());
        for (ManifestFile manifest : UnreachableFiles.manifestsOf(current, snapshot)) {
          if (manifest.sequenceNumber() >= sequence && visited.add(manifest.path())) {
            keep.accept(manifest.path());
            UnreachableFiles.forEachFile(current, manifest, keep);
          }
        }
      }
    }
    unused.values().forEach(Location::delete);
    Folders.removeEmptyBelow(data.parent().parent(), data);
  }
}
