package restate.table;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import restate.commit.Run;
import restate.model.Partition;
import restate.model.RowShape;
import restate.model.TableName;
import restate.stage.StagingFiles;
import restate.storage.Checksum;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.table.route.direct.DirectRouteFolders;

/** A staging folder and the temporary table over it, which no other attempt shares. */
public final class StagingArea implements AutoCloseable {
  private final String id = UUID.randomUUID().toString().replace("-", "").substring(0, 16);
  private final HiveTable target;
  private final StagingTable table;
  private final StagingFiles files;
  private final boolean preview;
  private boolean attached;
  private boolean kept;

  /** A preview lays its files out and writes none. */
  public StagingArea(Workspace workspace, HiveTable target, RowShape shape, boolean preview) {
    this(workspace, target, shape, preview, false);
  }

  /** The files are for an INSERT to read, or else for the table to take as they are. */
  public StagingArea(
      Workspace workspace, HiveTable target, RowShape shape, boolean preview, boolean forTable) {
    this.target = target;
    this.preview = preview;
    Location folder = workspace.staging().child(prefix(workspace) + id + HiddenFolders.READ_ANYWAY);
    this.table =
        new StagingTable(
            new TableName(workspace.settings().name().database(), "restate_staging_" + id),
            shape.columns(),
            folder);
    this.files =
        new StagingFiles(
            preview ? Optional.empty() : Optional.of(folder),
            shape,
            target.traits().partitionsPerInsert(),
            forTable
                ? Optional.of(
                    new StagingFiles.ForTable(DirectRouteFolders.fileName(id), target.properties()))
                : Optional.empty());
  }

  /** Removes the folders of earlier attempts. */
  public static void deleteLeftovers(Run run) {
    String prefix = prefix(run.workspace());
    List<FileEntry> found = run.workspace().staging().list();
    // Had the lock been lost before the listing, a folder could be that of a later run.
    run.checkLock();
    found.stream()
        .filter(entry -> entry.name().startsWith(prefix))
        .forEach(entry -> entry.location().deleteQuietly());
  }

  public StagingFiles files() {
    return files;
  }

  public StagingTable table() {
    return table;
  }

  /** Creates the table, and makes sure that the server sees what was written. */
  public void attach() {
    attach(files.files().size(), files.bytes());
  }

  /** Returns what must run before these partitions are dropped, and attaches the table for it. */
  public List<String> attachForEmptying(Set<Partition> partitions) {
    if (target.keepsDroppedFiles() && !partitions.isEmpty() && !preview) {
      attach();
    }
    return target.emptyingStatements(partitions, table);
  }

  /** Once the files have been moved away, for statements that need a table without rows. */
  public void attachEmpty() {
    attach(0, 0);
  }

  /** A folder that is swept away with this one. */
  public Location beside(String suffix) {
    return table.folder().parent().child(table.folder().name() + "-" + suffix);
  }

  @Override
  public void close() {
    if (preview || kept) {
      return;
    }
    if (attached) {
      table.dropQuietly(target.session());
    }
    table.folder().deleteQuietly();
  }

  public String id() {
    return id;
  }

  /** A statement that may still be running would take missing files for an empty table. */
  public void keep() {
    kept = true;
  }

  private void attach(int count, long bytes) {
    table.folder().makeFolder();
    attached = true;
    table.attach(target.session(), table.create(), count, bytes);
  }

  /** Tables, and clusters, may share a staging folder. */
  private static String prefix(Workspace workspace) {
    return Checksum.of(workspace.settings().name() + " " + workspace.state().uri()).substring(0, 12)
        + "-";
  }
}
