package restate.table;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.commit.Run;
import restate.commit.TableOperations;
import restate.commit.Transaction;
import restate.hive.ServerTraits;
import restate.model.Partition;
import restate.model.RowShape;
import restate.model.TableName;
import restate.stage.StagingFiles;
import restate.storage.Location;

/** A staging folder and the temporary table over it, which no other attempt shares. */
public final class StagingArea implements AutoCloseable {
  private static final String TABLE = "restate_staging_";

  private final String id;
  private final HiveTable hiveTable;
  private final TableOperations operations;
  private final StagingTable table;
  private final StagingFiles files;
  private boolean attached;

  /** Creates the staging areas of one table. In a dry run they plan their files and write none. */
  public record Factory(Workspace workspace, HiveTable table, TableOperations operations) {
    /** Returns an area for a check, which its caller closes. */
    public StagingArea create() {
      return create(table.shape());
    }

    /** Returns such an area for rows of another shape. */
    StagingArea create(RowShape shape) {
      return new StagingArea(this, workspace.platform().randomId(), shape, Optional.empty());
    }

    /** Returns an area for the table's rows, which is removed when the transaction is closed. */
    public StagingArea create(Transaction transaction) {
      return create(transaction, "", table.shape());
    }

    /** Returns an area for rows of another shape. The name must be unique in the transaction. */
    public StagingArea create(Transaction transaction, String name, RowShape shape) {
      return closedWith(
          transaction, new StagingArea(this, transaction.id() + name, shape, Optional.empty()));
    }

    /** Returns an area for files that the table can use as they are. Each file gets this name. */
    public StagingArea createForTable(Transaction transaction, String fileName) {
      return closedWith(
          transaction,
          new StagingArea(
              this,
              transaction.id(),
              table.shape(),
              Optional.of(new StagingFiles.ForTable(fileName, table.properties()))));
    }

    private static StagingArea closedWith(Transaction transaction, StagingArea area) {
      transaction.onClose(area::close);
      return area;
    }
  }

  private StagingArea(
      Factory owner, String id, RowShape shape, Optional<StagingFiles.ForTable> forTable) {
    Workspace workspace = owner.workspace();
    Location folder =
        workspace.staging().child(workspace.stagingPrefix() + id + HiddenFolders.READ_ANYWAY);
    this.id = id;
    this.hiveTable = owner.table();
    this.operations = owner.operations();
    this.table =
        new StagingTable(
            new TableName(workspace.settings().name().database(), TABLE + id),
            shape.columns(),
            folder);
    this.files = new StagingFiles(shape, hiveTable.traits().partitionsPerInsert(), forTable);
    operations.perform(() -> files.writeTo(folder));
  }

  /** Deletes the folders of earlier attempts, and their tables if those have outlived them. */
  public static void deleteLeftovers(Run run, Workspace workspace, HiveTable table) {
    String prefix = workspace.stagingPrefix();
    run.deleteLeftovers(
        workspace.staging(),
        entry -> {
          if (entry.name().startsWith(prefix)
              && entry.name().endsWith(HiddenFolders.READ_ANYWAY)
              && !ServerTraits.hasTemporaryTables(table.session())) {
            String id =
                entry.name().substring(prefix.length()).replace(HiddenFolders.READ_ANYWAY, "");
            table
                .catalog()
                .dropStatements(workspace.settings().name().database(), TABLE + id)
                .forEach(table.session()::execute);
          }
          return entry.name().startsWith(prefix);
        });
  }

  public String id() {
    return id;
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

  /** Creates the table after its files have been moved away, for statements that need no rows. */
  public void attachEmpty() {
    attach(0, 0);
  }

  /**
   * Returns the statements that must empty these partitions before they are dropped, and creates
   * the staging table if there are any.
   */
  public List<String> attachForEmptying(Set<Partition> partitions) {
    List<String> statements = hiveTable.emptyingStatements(partitions, table);
    if (!statements.isEmpty()) {
      attach();
    }
    return statements;
  }

  @Override
  public void close() {
    if (attached) {
      table.dropQuietly(hiveTable.session());
    }
    table.folder().deleteQuietly();
  }

  private void attach(int count, long bytes) {
    operations.announce(table.create());
    operations.perform(
        () -> {
          table.folder().makeFolder();
          attached = true;
          table.attach(hiveTable.session(), table.create(), count, bytes);
        });
  }
}
