package restate.table.route;

import java.util.Optional;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.hive.HiveSession;
import restate.model.LayoutName;
import restate.model.StorageFormat;
import restate.table.TableDescription;
import restate.table.Workspace;

/** What each route and layout asks of the table, the server and the folders. */
public final class RouteRequirements {
  private RouteRequirements() {}

  /** The table is empty if it is still to be created. */
  public static void check(
      Workspace workspace, Optional<TableDescription> table, LayoutName layout) {
    TableSettings settings = workspace.settings();
    if (settings.route() == RouteName.DIRECT) {
      Optional<String> objection =
          table.isPresent()
              ? table.get().whyNotDirect()
              : Optional.of(
                      layout == LayoutName.ACID ? "its layout is acid" : "stored-as is not orc")
                  .filter(
                      why -> layout == LayoutName.ACID || settings.storedAs() != StorageFormat.ORC);
      if (objection.isPresent()) {
        throw new Failure(
            ErrorCode.CONFIG,
            "The direct route cannot load "
                + settings.name()
                + ": "
                + objection.get()
                + ".\nUse route: staged.");
      }
    }
    if (settings.route() == RouteName.CLUSTER
        && workspace.landing().filter(l -> !l.isOnSameStoreAs(workspace.state())).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The cluster route renames files from landing into the archive, so landing and state must"
              + " be on one file system.\nMove state, or use route: staged.");
    }
  }

  public static void checkTransactions(HiveSession session) {
    if (!session.hasTransactions()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "layout: acid needs transactions, and this server has them off. It needs:\n  hive.support.concurrency=true\n  hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager\nand for compaction, hive.compactor.initiator.on=true, hive.compactor.cleaner.on=true and hive.compactor.worker.threads=1 or more.\nHave those set on the server, or use layout: partitioned.");
    }
  }
}
