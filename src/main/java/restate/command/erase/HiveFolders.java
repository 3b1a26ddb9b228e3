package restate.command.erase;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Doubles;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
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
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.table.HiveTable;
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
    double minutes = trashMinutes(own);
    if (minutes > 0
        && !canReach(
            () -> {
              cleanTrash(open(own));
              derived.forEach(folder -> cleanTrash(open(folder)));
            })) {
      // A file may wait one interval for a checkpoint, which is then kept for another.
      lastReplaced
          .map(time -> time.plusSeconds((long) (2 * 60 * minutes)).truncatedTo(ChronoUnit.SECONDS))
          .filter(workspace.clock().instant()::isBefore)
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

  /** Fails unless it finds the trash of the folder's owner, which is where Hive puts its files. */
  private void cleanTrash(Location folder) {
    String owner =
        folder.attempt(
            "look at", () -> folder.fileSystem().getFileStatus(folder.path()).getOwner());
    List<FileStatus> trashes = List.copyOf(folder.fileSystem().getTrashRoots(true));
    if (trashes.stream().noneMatch(trash -> trash.getOwner().equals(owner))) {
      throw new Failure(ErrorCode.STORAGE_FAILED, "Cannot see the trash of " + owner + ".");
    }
    // A name that is taken in the trash gets the time added to it.
    Pattern name = Pattern.compile(Pattern.quote(folder.name()) + "([0-9]{13})?");
    String parent = requireNonNull(folder.path().getParent()).toUri().getPath().substring(1);
    for (FileStatus trash : trashes) {
      for (FileEntry checkpoint : new Location(folder.fileSystem(), trash.getPath()).list()) {
        (parent.isEmpty() ? checkpoint.location() : checkpoint.location().child(parent))
            .list().stream()
                .filter(entry -> name.matcher(entry.name()).matches())
                .forEach(entry -> orphans.cleanAll(entry.location()));
      }
    }
  }

  /** Hive moves replaced files to the trash if either it or the file system has one turned on. */
  private double trashMinutes(String uri) {
    double own = table.session().setting("fs.trash.interval").map(Doubles::tryParse).orElse(0.0);
    try {
      Location folder = open(uri);
      return Math.max(
          own,
          folder.attempt(
              "look at",
              () -> folder.fileSystem().getServerDefaults(folder.path()).getTrashInterval()));
    } catch (Failure e) {
      LoggerFactory.getLogger(HiveFolders.class).debug("Only Hive's own setting is known", e);
      return own;
    }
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
