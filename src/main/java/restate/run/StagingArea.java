package restate.run;

import java.util.Optional;
import java.util.UUID;
import org.slf4j.LoggerFactory;
import restate.failure.Failure;
import restate.hive.StagingTable;
import restate.schema.RowShape;
import restate.schema.TableName;
import restate.source.Checksum;
import restate.stage.Staging;
import restate.storage.Location;

/** A staging folder and the temporary table over it, which no other attempt shares. */
public final class StagingArea implements AutoCloseable {
  private final String id = UUID.randomUUID().toString().replace("-", "").substring(0, 16);
  private final Target target;
  private final StagingTable table;
  private final Staging files;
  private final boolean preview;
  private boolean attached;
  private boolean kept;

  /** A preview lays its files out and writes none. */
  public StagingArea(Workspace workspace, Target target, RowShape shape, boolean preview) {
    this.target = target;
    this.preview = preview;
    Location folder = workspace.staging().child(prefix(workspace) + id);
    this.table =
        new StagingTable(
            new TableName(workspace.settings().name().database(), "restate_staging_" + id),
            shape.columns(),
            folder);
    this.files =
        new Staging(
            preview ? Optional.empty() : Optional.of(folder),
            shape,
            target.traits().partitionsPerInsert());
  }

  /** Removes the folders of earlier attempts. Only for the holder of the lock. */
  static void sweep(Workspace workspace) {
    String prefix = prefix(workspace);
    workspace.staging().list().stream()
        .filter(entry -> entry.name().startsWith(prefix))
        .forEach(entry -> entry.location().discard());
  }

  public Staging files() {
    return files;
  }

  public StagingTable table() {
    return table;
  }

  /** Creates the table, and makes sure that the server sees what was written. */
  public void attach() {
    table.folder().makeFolder();
    attached = true;
    table.attach(target.session(), files.files().size(), files.bytes());
  }

  @Override
  public void close() {
    if (preview || kept) {
      return;
    }
    try {
      if (attached) {
        target.session().execute(table.drop());
      }
    } catch (Failure e) {
      LoggerFactory.getLogger(StagingArea.class).debug("It goes with the connection", e);
    }
    table.folder().discard();
  }

  String id() {
    return id;
  }

  /** A statement that may still be running would take missing files for an empty table. */
  void keep() {
    kept = true;
  }

  /** Tables, and clusters, may share a staging folder. */
  private static String prefix(Workspace workspace) {
    return Checksum.of(workspace.settings().name() + " " + workspace.state().uri()).substring(0, 12)
        + "-";
  }
}
