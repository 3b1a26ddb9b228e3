package restate.table.iceberg.commit;

import static org.apache.iceberg.ReachableFileUtil.statisticsFilesLocations;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.Table;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.model.TableName;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.iceberg.catalog.CatalogErrors;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.table.iceberg.scan.OwnFiles;

/**
 * Deletes the files that only dropped snapshots had.
 *
 * <p>Before a commit that drops snapshots, a note in the state folder names them. Whoever finds the
 * note compares it with the table as it is then. So it does not matter whether that commit was
 * made, or by whom the files are deleted, and a run that is killed leaves the rest to a later one.
 */
public record ExpiredFiles(Committer committer) {
  /**
   * Snapshots that a commit may have dropped.
   *
   * @param snapshots in Iceberg's JSON
   * @param statistics the paths of their files of statistics
   */
  record Note(TableName table, String uuid, List<String> snapshots, List<String> statistics) {}

  /** Returns true if a run has left files to be deleted. */
  public boolean areWaiting() {
    return !folder().list().isEmpty();
  }

  /**
   * Deletes the files of all dropped snapshots, or fails. No commit of this run or of an earlier
   * one may still be able to land.
   */
  public void delete() {
    for (FileEntry file : committer.access().listEarlier(folder())) {
      if (!file.location().isDraft()) {
        file.location()
            .readIfExists()
            .flatMap(json -> Json.parse(json, Note.class))
            .ifPresent(this::deleteFiles);
      }
      file.location().delete();
    }
  }

  /** Does the same, but leaves to a later run what it cannot do. */
  void deleteQuietly() {
    try {
      delete();
    } catch (Failure e) {
      LoggerFactory.getLogger(ExpiredFiles.class).debug("Files of old snapshots are left", e);
    }
  }

  /** Drops snapshots from a draft and notes them. Returns whether there were any. */
  boolean drop(TableName name, Table draft, SnapshotRetention retention) {
    Optional<ExpireSnapshots> update =
        SnapshotRetention.allowsDeletion(draft) ? retention.choose(draft) : Optional.empty();
    if (update.isEmpty()) {
      return false;
    }
    List<Snapshot> before = Lists.newArrayList(draft.snapshots());
    Set<String> statistics = new TreeSet<>(statisticsFilesLocations(draft));
    update.get().cleanupLevel(ExpireSnapshots.CleanupLevel.NONE).commit();
    List<String> dropped =
        before.stream()
            .filter(snapshot -> draft.snapshot(snapshot.snapshotId()) == null)
            .map(snapshot -> SnapshotParser.toJson(snapshot, false))
            .toList();
    if (!dropped.isEmpty()) {
      statisticsFilesLocations(draft).forEach(statistics::remove);
      String uuid = "" + ((HasTableOperations) draft).operations().current().uuid();
      Note note = new Note(name, uuid, dropped, List.copyOf(statistics));
      folder().child(committer.access().platform().randomId() + ".json").create(Json.bytes(note));
    }
    return !dropped.isEmpty();
  }

  private void deleteFiles(Note note) {
    Table table = committer.session().load(note.table(), note.uuid()).orElse(null);
    if (table == null || !SnapshotRetention.allowsDeletion(table)) {
      return;
    }
    List<Snapshot> dropped =
        note.snapshots().stream()
            .map(SnapshotParser::fromJson)
            .filter(snapshot -> table.snapshot(snapshot.snapshotId()) == null)
            .toList();
    UnreachableFiles files =
        CatalogErrors.attempt(
            "find the files of the old snapshots of " + note.table(),
            () -> UnreachableFiles.of(table, dropped));
    // Each file goes before the one that names it, so a later run can find what is left.
    delete(table, files.content());
    removeEmptyFolders(table, files.content());
    delete(table, files.manifests());
    delete(table, files.lists());
    delete(
        table,
        Sets.difference(
            Set.copyOf(note.statistics()), Set.copyOf(statisticsFilesLocations(table))));
  }

  private static void delete(Table table, Set<String> uris) {
    List<Location> files = uris.stream().map(uri -> StorageFileIO.open(table, uri)).toList();
    Folders.forEach(files, file -> file, Location::delete);
  }

  private static void removeEmptyFolders(Table table, Set<String> uris) {
    uris.stream()
        .filter(OwnFiles::isOwn)
        .map(uri -> StorageFileIO.open(table, uri).parent())
        .distinct()
        .forEach(attempt -> Folders.removeEmptyBelow(attempt.parent().parent(), attempt));
  }

  private Location folder() {
    return committer.access().folders().state().child("expired-snapshots");
  }
}
