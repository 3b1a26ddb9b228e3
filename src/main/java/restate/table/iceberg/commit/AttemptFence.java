package restate.table.iceberg.commit;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import restate.config.IcebergSettings;
import restate.config.TableSettings;
import restate.model.TableName;
import restate.storage.FileEntry;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.TableAccess;
import restate.table.iceberg.catalog.CatalogErrors;

/**
 * Ends the attempts that have left a note. Each table that they may still commit to gets an empty
 * snapshot, on which their requests fail. Only then are their unused files deleted.
 */
public record AttemptFence(Committer committer) {
  public void endEarlierAttempts() {
    TableAccess access = committer.access();
    Map<Location, AttemptNote> notes = new LinkedHashMap<>();
    List<FileEntry> files = AttemptNote.folderIn(access.folders()).list();
    if (files.isEmpty()) {
      return;
    }
    access.lockCheck().run();
    for (FileEntry file : files) {
      if (!file.location().isDraft()) {
        file.location()
            .readIfExists()
            .flatMap(AttemptFence::parse)
            .ifPresent(note -> notes.put(file.location(), note));
      }
    }
    notes.values().stream()
        .filter(note -> tableOf(committer, note).isPresent())
        .map(AttemptNote::table)
        .distinct()
        .forEach(this::addEmptySnapshot);
    notes.values().forEach(note -> deleteUnusedFiles(committer, note));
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
          Optional<BaseTable> table = tableOf(committer, note);
          table.ifPresent(note::deleteUnusedFiles);
          TableSettings settings = committer.access().folders().settings();
          table.ifPresent(
              found -> StrayMetadata.delete(found, IcebergSettings.of(settings).catalog()));
          return note;
        });
  }

  /** A table that has since been dropped or created anew has none of the attempt's files. */
  private static Optional<BaseTable> tableOf(Committer committer, AttemptNote note) {
    return committer
        .session()
        .load(note.table())
        .filter(table -> note.uuid().equals("" + table.operations().current().uuid()));
  }

  /** A note is created whole, so only a hand can have damaged one. */
  private static Optional<AttemptNote> parse(byte[] json) {
    try {
      return Optional.ofNullable(Json.MAPPER.readValue(json, AttemptNote.class));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
