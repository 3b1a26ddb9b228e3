package restate.table.hive.purge;

import com.google.common.primitives.Doubles;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.storage.Location;
import restate.storage.Trashes;
import restate.table.hive.core.HiveTable;

/** The trash, into which Hive may move the files that it replaces. */
record HiveTrash(HiveTable table) {
  /** Returns the trash's copies of these folders, or fails if this user cannot see the trash. */
  List<Location> copiesOf(List<String> folders) {
    return folders.isEmpty() || minutes() <= 0
        ? List.of()
        : folders.stream().flatMap(folder -> copiesIn(table.open(folder)).stream()).toList();
  }

  /** Returns when a file that was replaced at this time leaves the trash, unless it has left. */
  Optional<Instant> keepsUntil(Instant replaced) {
    // A file may wait one interval for a checkpoint, which is then kept for another.
    return Optional.of(
            replaced.plusSeconds((long) (2 * 60 * minutes())).truncatedTo(ChronoUnit.SECONDS))
        .filter(table.access().platform().clock().instant()::isBefore);
  }

  /** Fails unless it finds the trash of the folder's owner, which is where Hive puts its files. */
  private static List<Location> copiesIn(Location folder) {
    String owner =
        folder.attempt(
            "look at", () -> folder.fileSystem().getFileStatus(folder.path()).getOwner());
    List<FileStatus> trashes = List.copyOf(folder.fileSystem().getTrashRoots(true));
    if (trashes.stream().noneMatch(trash -> trash.getOwner().equals(owner))) {
      throw new Failure(ErrorCode.STORAGE_FAILED, "Cannot see the trash of " + owner + ".");
    }
    return trashes.stream()
        .flatMap(
            trash ->
                Trashes.copiesIn(new Location(folder.fileSystem(), trash.getPath()), folder)
                    .stream())
        .toList();
  }

  /** Hive moves replaced files to the trash if either it or the file system has one turned on. */
  private double minutes() {
    double own = table.session().setting("fs.trash.interval").map(Doubles::tryParse).orElse(0.0);
    try {
      Location folder = table.open(table.location().orElseThrow());
      return Math.max(
          own,
          folder.attempt(
              "look at",
              () -> folder.fileSystem().getServerDefaults(folder.path()).getTrashInterval()));
    } catch (Failure e) {
      LoggerFactory.getLogger(HiveTrash.class).debug("Only Hive's own setting is known", e);
      return own;
    }
  }
}
