package restate.command.erase;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.commit.Run;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Remainder;
import restate.hive.TableDescription;
import restate.ledger.Entry;
import restate.model.TableName;
import restate.storage.Location;
import restate.table.HiveTable;
import restate.table.HiveTrash;
import restate.table.Workspace;
import restate.table.layout.Layout;

/** Finds the folders in which Hive may keep rows that have left its tables, and cleans them. */
final class HiveFolders {
  private final Run run;
  private final Workspace workspace;
  private final HiveTable table;
  private final OrphanedFiles orphans;

  HiveFolders(Run run, Workspace workspace, HiveTable table) {
    this.run = run;
    this.workspace = workspace;
    this.table = table;
    this.orphans =
        new OrphanedFiles(
            table.sqlAsItStands().shape(), run.ledger().erasures().values(), run.deleter());
  }

  /**
   * Cleans the folders of the table and of the others that restate keeps for it, and their parts of
   * the trash. Returns what it could not reach.
   *
   * @param lastReplaced the last time at which Hive may have removed a file with an erased value
   */
  List<Remainder> clean(List<TableName> others, Optional<Instant> lastReplaced) {
    String own = table.location().orElseThrow();
    List<String> derived =
        others.stream()
            .flatMap(name -> table.describe(name).stream())
            .map(TableDescription::location)
            .toList();
    List<Remainder> remains = new ArrayList<>();
    boolean reached =
        canReach(
            () -> {
              orphans.cleanTable(
                  open(own).statExisting().location(),
                  table.partitions(Optional.empty()),
                  table.layout().compaction() == Layout.Compaction.BY_HIVE);
              derived.forEach(folder -> orphans.deleteWorkFolders(open(folder)));
            });
    if (!reached && hasHadFailedAttempts()) {
      remains.add(
          new Remainder(
              "Any file that a failed run has left below "
                  + Wording.printable(own)
                  + ", where this user cannot look",
              "you run this as a user who can: restate erase --again --reason TEXT"));
    }
    HiveTrash trash = new HiveTrash(workspace, table);
    if (!canReach(() -> trash.folders(others).forEach(orphans::cleanAll))) {
      lastReplaced
          .flatMap(trash::keepsUntil)
          .ifPresent(
              until ->
                  remains.add(
                      new Remainder(
                          "The replaced files that Hive has moved to its user's .Trash",
                          until
                              + " at the latest on HDFS. To clean them now, run this as that user: restate erase --again --reason TEXT")));
    }
    remains.addAll(orphans.remains());
    return remains;
  }

  private boolean hasHadFailedAttempts() {
    return run.ledger().scans().readAll(Entry.Intent.class).count()
        > run.ledger().scans().readAll(Entry.Commit.class).count();
  }

  private Location open(String uri) {
    return workspace.storage().open(Address.ofUri(uri));
  }

  private static boolean canReach(Runnable cleaning) {
    try {
      cleaning.run();
      return true;
    } catch (Failure e) {
      if (e.code() != ErrorCode.STORAGE_FAILED && e.code() != ErrorCode.CONFIG) {
        throw e;
      }
      LoggerFactory.getLogger(HiveFolders.class).debug("A folder of Hive's is out of reach", e);
      return false;
    }
  }
}
