package restate.table.hive.sql;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.UUID;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.SqlDatabase;
import restate.table.hive.client.HiveSession;

/** Finds out whether the server may write in a folder, by having it create a table there. */
public record FolderProbe(HiveSession session, TableName table) {
  /**
   * Something to do while the probe's table exists. It is given that table and its folder's URI.
   */
  public interface Trial<T> {
    T run(TableName probe, String folder);
  }

  /** Fails if it may not. A server that does not purge leaves an empty folder behind. */
  public void checkServerMayWriteIn(String parent) {
    within(parent, (probe, folder) -> true);
  }

  /** Has the server create a folder below the parent, as it would a new table's. */
  @CanIgnoreReturnValue
  public <T> T within(String parent, Trial<T> trial) {
    TableName probe =
        new TableName(
            table.database(), "restate_probe_" + UUID.randomUUID().toString().substring(0, 8));
    String folder = parent + "/_" + probe.table() + HiddenFolders.READ_ANYWAY;
    StagingTable.createTemporary(
        session,
        Template.named("direct/create-probe")
            .with("probe", Quoting.name(probe))
            .with("location", Quoting.literal(folder))
            .render());
    try {
      return trial.run(probe, folder);
    } finally {
      session.execute(SqlDatabase.dropStatement(probe));
    }
  }
}
