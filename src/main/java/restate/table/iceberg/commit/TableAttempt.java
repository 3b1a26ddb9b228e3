package restate.table.iceberg.commit;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.LoggerFactory;
import restate.config.IcebergSettings;
import restate.error.Failure;
import restate.ledger.LedgerPosition;
import restate.model.TableName;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;
import restate.table.Attempt;
import restate.table.StoredTable;
import restate.table.TableAccess;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.table.iceberg.scan.OwnFiles;

/**
 * One attempt's snapshot of one existing table, with the files that it writes for that. In a dry
 * run it writes nothing.
 */
public final class TableAttempt implements AutoCloseable {
  private static final String ATTEMPT = "restate.attempt";

  private final Committer committer;
  private final AttemptNote note;
  private final Location folder;
  private boolean hasTried;
  private int filesWritten;
  private boolean leavesNothing;
  private boolean dropsSnapshots;

  private TableAttempt(Committer committer, AttemptNote note, Location folder) {
    this.committer = committer;
    this.note = note;
    this.folder = folder;
  }

  /** Notes the attempt, so that the next one will fence it off and delete its files. */
  public static TableAttempt begin(Committer committer, TableName name, Attempt attempt) {
    TableAttempt begun = begin(committer, name, attempt.id());
    attempt.onAnyClose(begun::close);
    return begun;
  }

  /** Begins an attempt of its own, which the caller closes. */
  public static TableAttempt begin(Committer committer, TableName name) {
    return begin(committer, name, committer.access().platform().randomId());
  }

  private static TableAttempt begin(Committer committer, TableName name, String id) {
    TableAccess access = committer.access();
    BaseTable table = committer.session().require(name);
    TableMetadata metadata = table.operations().current();
    String uri =
        table
            .locationProvider()
            .newDataLocation(OwnFiles.folder(id, access.platform().clock().instant()));
    AttemptNote note =
        new AttemptNote(id, name, "" + metadata.uuid(), metadata.lastSequenceNumber(), uri);
    TableAttempt attempt = new TableAttempt(committer, note, StorageFileIO.open(table, uri));
    access.unlessDryRun(attempt::writeNote);
    return attempt;
  }

  /** Commits a change that writes no data file, as an attempt of its own. It drops no snapshot. */
  public static void commitAlone(
      Committer committer,
      TableName name,
      Optional<LedgerPosition> position,
      Consumer<Table> change) {
    try (TableAttempt attempt = begin(committer, name)) {
      attempt.commit(position, SnapshotRetention.ALL, change);
    }
  }

  /** Returns true for another engine's snapshot, unless that has only rewritten files. */
  public static boolean isForeignChange(Snapshot snapshot) {
    return !DataOperations.REPLACE.equals(snapshot.operation())
        && (snapshot.summary() == null || !snapshot.summary().containsKey(ATTEMPT));
  }

  /** Returns the folder for the attempt's data files. */
  public Location folder() {
    return folder;
  }

  /** Returns the path by which the table's metadata is to name a file of that folder. */
  public String uriOf(String name) {
    return note.folder() + "/" + name;
  }

  /**
   * Commits a change, and returns the id of the table's snapshot after it. A change that adds no
   * snapshot gets an empty one, since a REST catalog checks no other part of a commit's base. The
   * oldest snapshots go, as far as {@link MetadataBounds} says.
   *
   * @param position is stored in the same commit
   * @param change is called again for each try, and must take all that it needs from the draft
   */
  @CanIgnoreReturnValue
  public long commit(Optional<LedgerPosition> position, Consumer<Table> change) {
    Duration keep = IcebergSettings.of(committer.access().folders().settings()).keep();
    return commit(position, table -> MetadataBounds.oldestSnapshots(table, keep), change);
  }

  /**
   * Does the same, with another choice of the snapshots to drop. {@link #close} tries to delete
   * their files, and {@link ExpiredFiles#delete} makes sure of it.
   */
  @CanIgnoreReturnValue
  public long commit(
      Optional<LedgerPosition> position, SnapshotRetention retention, Consumer<Table> change) {
    boolean isFirst = !hasTried;
    hasTried = true;
    leavesNothing = false;
    Committer.Outcome outcome =
        committer.commit(
            note.table(),
            note.prefix(),
            draft -> {
              Snapshot before = draft.currentSnapshot();
              MetadataBounds.withSmallManifests(draft, change);
              if (Objects.equals(before, draft.currentSnapshot())) {
                named(draft.newFastAppend(), position).commit();
              }
              dropsSnapshots |= new ExpiredFiles(committer).drop(note.table(), draft, retention);
              position.ifPresent(
                  at -> draft.updateProperties().set(StoredTable.POSITION, at.toString()).commit());
              syncDataFiles();
            });
    Snapshot made = outcome.metadata().currentSnapshot();
    int added = PropertyUtil.propertyAsInt(made.summary(), SnapshotSummary.ADDED_FILES_PROP, 0);
    leavesNothing = isFirst && !outcome.wasRetried() && filesWritten <= added;
    return made.snapshotId();
  }

  /** Names the attempt, and its run if that is known, in the summary of a new snapshot. */
  @CanIgnoreReturnValue
  public SnapshotUpdate<?> named(SnapshotUpdate<?> update, Optional<LedgerPosition> position) {
    update.set(ATTEMPT, note.attempt());
    position.ifPresent(at -> update.set("restate.run", Long.toString(at.run())));
    return update;
  }

  /**
   * Deletes the attempt's unused files and its note. If a commit may still land, or a file cannot
   * be deleted, it leaves both to the next attempt's fence.
   */
  @Override
  public void close() {
    if (!clearUp()) {
      try {
        // A fence deletes the note of a frozen run, which may write more files when it wakes.
        writeNote();
      } catch (Failure e) {
        LoggerFactory.getLogger(TableAttempt.class).debug("Cannot note {}", folder, e);
      }
    }
  }

  private boolean clearUp() {
    try {
      if (committer.mayStillLand()) {
        return false;
      }
      if (!leavesNothing) {
        AttemptFence.deleteUnusedFiles(committer, note);
      }
      if (dropsSnapshots) {
        new ExpiredFiles(committer).deleteQuietly();
      }
      noteFile().delete();
      return true;
    } catch (Failure e) {
      LoggerFactory.getLogger(TableAttempt.class).debug("Left behind: {}", folder, e);
      return false;
    }
  }

  /** After a power cut, the catalog must not point at files that never reached the disk. */
  private void syncDataFiles() {
    List<String> names = folder.names();
    filesWritten = names.size();
    if (!names.isEmpty()) {
      FileWrites.sync(Lists.transform(names, folder::child));
      FileWrites.syncFolders(folder);
    }
  }

  private void writeNote() {
    noteFile().create(Json.bytes(note));
  }

  private Location noteFile() {
    return AttemptNote.folderIn(committer.access().folders())
        .child(note.attempt() + "-" + note.table() + ".json");
  }
}
