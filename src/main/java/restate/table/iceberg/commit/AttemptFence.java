package restate.table.iceberg.commit;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import restate.config.IcebergSettings;
import restate.model.TableName;
import restate.storage.FileEntry;
import restate.storage.Json;
import restate.table.TableAccess;
import restate.table.iceberg.catalog.CatalogErrors;

/**
 * Ends the attempts that have left a note. Each table that they may still commit to gets an empty
 * snapshot, on which their requests fail. Only then are their unused files deleted.
 */
public record AttemptFence(Committer committer) {
  public void endEarlierAttempts() {
    TableAccess access = committer.access();
    List<FileEntry> files = AttemptNote.folderIn(access.folders()).list();
    if (files.isEmpty()) {
      return;
    }
    access.lockCheck().run();
    List<AttemptNote> notes =
        files.stream()
            .map(FileEntry::location)
            .filter(file -> !file.isDraft())
            .flatMap(file -> file.readIfExists().stream())
            .flatMap(json -> Json.parse(json, AttemptNote.class).stream())
            .toList();
    notes.stream()
        .filter(note -> committer.session().load(note.table(), note.uuid()).isPresent())
        .map(AttemptNote::table)
        .distinct()
        .forEach(this::addEmptySnapshot);
    notes.forEach(note -> deleteUnusedFiles(committer, note));
    new ExpiredFiles(committer).deleteQuietly();
    files.forEach(file -> file.location().delete());
  }

  /** Ends every request to this table that is under way, whoever sent it. */
  public void addEmptySnapshot(TableName name) {
    TableAttempt.commitAlone(committer, name, Optional.empty(), draft -> {});
  }

  static void deleteUnusedFiles(Committer committer, AttemptNote note) {
    CatalogErrors.attempt(
        "clear up after an earlier change to " + note.table(),
        () -> {
          Optional<BaseTable> table = committer.session().load(note.table(), note.uuid());
          if (table.isPresent()) {
            note.deleteUnusedFiles(table.get());
            StrayMetadata.delete(
                table.get(), IcebergSettings.of(committer.access().folders().settings()).catalog());
          }
          return note;
        });
  }
}
