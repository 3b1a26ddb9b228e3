package restate.table.hive.purge;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.table.files.DataFileName;
import restate.table.hive.core.HiveTable;

/** Tells restate's files from those of another job that shares the table. */
record FileOwners(HiveTable table) {
  private static final Pattern PERIOD = Pattern.compile("(?:^|/)process_time=([^/]*)/");

  /** Returns true if any file may be another program's, unless its path shows that it is not. */
  boolean isShared() {
    return table.schema().layout().hasOwnFiles() || table.ledger().since().isPresent();
  }

  /** Returns whether restate may change a file with this path below the table's folder. */
  boolean isOwn(String path) {
    return !isShared()
        || path.startsWith("_restate")
        || periodOf(path).filter(table.ledger()::isOwn).isPresent();
  }

  /** Returns the period that a folder on the path names. */
  static Optional<String> folderPeriod(String path) {
    return Optional.of(PERIOD.matcher(path)).filter(Matcher::find).map(found -> found.group(1));
  }

  /** Hive names an acid table's files, and mixes the jobs' rows in them whenever it compacts. */
  boolean isOwnInTrash(String path) {
    return table.isAcid() || isOwn(path);
  }

  private static Optional<String> periodOf(String path) {
    return folderPeriod(path)
        .or(
            () ->
                DataFileName.parse(path.substring(path.lastIndexOf('/') + 1))
                    .map(DataFileName::firstPeriod));
  }
}
