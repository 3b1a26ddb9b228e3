package restate.table.hive.core;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import restate.datafile.staging.StagingFiles;
import restate.datafile.staging.TableFileForm;
import restate.model.Partition;
import restate.model.RowShape;
import restate.model.TableName;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.table.Attempt;
import restate.table.hive.client.ServerTraits;
import restate.table.hive.sql.HiddenFolders;
import restate.table.hive.sql.StagingTable;

/** A staging folder and the temporary table over it, which no other attempt shares. */
public final class StagingArea implements AutoCloseable {
  private static final String TABLE = "restate_staging_";

  private final HiveTable hiveTable;
  private final boolean written;
  private final StagingTable table;
  private final StagingFiles files;
  private boolean attached;

  private StagingArea(
      HiveTable owner,
      String id,
      RowShape shape,
      Optional<TableFileForm> forTable,
      boolean written) {
    TableFolders folders = owner.access().folders();
    Location folder =
        folders.staging().child(folders.stagingPrefix() + id + HiddenFolders.READ_ANYWAY);

    this.hiveTable = owner;
    this.written = written;
    this.table =
        new StagingTable(
            new TableName(owner.settings().name().database(), TABLE + id), shape.columns(), folder);
    this.files = new StagingFiles(shape, owner.traits().partitionsPerInsert(), forTable);
    if (written) {
      files.writeTo(folder);
    }
  }

  /** Returns an area for a check, which its caller closes. A dry run writes its files too. */
  public static StagingArea forCheck(HiveTable table, RowShape shape) {
    return new StagingArea(
        table, table.access().platform().randomId(), shape, Optional.empty(), true);
  }

  /** Returns an area for the table's rows. */
  public static StagingArea of(HiveTable table, Attempt attempt) {
    return of(table, attempt, "", table.shape(), Optional.empty());
  }

  /**
   * Returns an area that is removed when the attempt is closed. A dry run only plans its files.
   *
   * @param name must be unique in the attempt
   */
  public static StagingArea of(
      HiveTable table,
      Attempt attempt,
      String name,
      RowShape shape,
      Optional<TableFileForm> forTable) {
    StagingArea area =
        new StagingArea(table, attempt.id() + name, shape, forTable, !table.report().isDryRun());
    attempt.onClose(area::close);
    return area;
  }

  /** Deletes the folders of earlier attempts, and their tables if those have outlived them. */
  public static void deleteLeftovers(HiveTable table) {
    if (table.report().isDryRun()) {
      return;
    }
    String prefix = table.access().folders().stagingPrefix();
    Predicate<FileEntry> isLeftover =
        entry -> {
          boolean ours = entry.name().startsWith(prefix);
          if (ours
              && entry.name().endsWith(HiddenFolders.READ_ANYWAY)
              && !ServerTraits.hasTemporaryTables(table.session())) {
            String id =
                entry.name().substring(prefix.length()).replace(HiddenFolders.READ_ANYWAY, "");
            table.dropStatements(TABLE + id).forEach(table.session()::execute);
          }
          return ours;
        };
    table.access().deleter().deleteQuietlyIn(table.access().folders().staging(), isLeftover);
  }

  public StagingFiles files() {
    return files;
  }

  public StagingTable table() {
    return table;
  }

  /** Creates the table, and makes sure that the server sees what was written. */
  public void attach() {
    if (written) {
      table.folder().makeFolder();
      attached = true;
      table.attach(hiveTable.session(), files.files().size(), files.bytes());
    } else {
      hiveTable.announce(table.create());
    }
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
}
