package restate.table.hive.purge;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.model.LayoutName;
import restate.model.TableName;
import restate.report.Remainder;
import restate.table.hive.client.TableDescription;
import restate.table.hive.core.HiveTable;

/** Finds the folders in which Hive may keep rows that have left its tables, and cleans them. */
record HiveFolders(HiveTable table, OrphanedFiles orphans) {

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
                  table.open(own).statExisting().location(),
                  table.partitions(Optional.empty()),
                  table.schema().layout() == LayoutName.ACID);
              derived.forEach(folder -> orphans.deleteWorkFolders(table.open(folder)));
            });
    if (!reached && hasHadFailedAttempts()) {
      remains.add(
          new Remainder(
              "Any file that a failed run has left below "
                  + Wording.printable(own)
                  + ", where this user cannot look",
              "you run this as a user who can: restate erase --again --reason TEXT"));
    }
    HiveTrash trash = new HiveTrash(table);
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

    return remains;
  }

  private boolean hasHadFailedAttempts() {
    return table.ledger().scans().readAll(Entry.Intent.class).count()
        > table.ledger().scans().readAll(Entry.Commit.class).count();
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
