package restate.table.hive.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.HiddenFolders;

/**
 * The folders that the {@code direct} route puts under the table, one for each attempt. No attempt
 * writes in another's, so a run that has lost the lock cannot disturb the files of a later one.
 *
 * <p>A note in the state folder names each folder from before it is placed until Hive has counted
 * its rows. These notes are used to find and remove the files of interrupted attempts.
 */
public final class DirectRouteFolders {
  private static final Logger LOG = LoggerFactory.getLogger(DirectRouteFolders.class);

  /** The folder is hidden from MSCK REPAIR, which trips on folders that are not partition keys. */
  private static final String ROOT = "_restate" + HiddenFolders.READ_ANYWAY;

  private static final String NOTICE =
      "restate keeps partitions of this table here. Do not remove this folder.\n";

  private final HiveTable table;
  private final Location notes;

  public DirectRouteFolders(HiveTable table) {
    this.table = table;
    this.notes = table.access().folders().state().child("placed");
  }

  static String folder(String table, String attempt) {
    return table + "/" + ROOT + "/" + attempt;
  }

  /** Names a file for its attempt, since Hive may move a later attempt's file in beside it. */
  public static String fileName(String attempt) {
    return attempt + ".orc";
  }

  /** Moves the staged folder under the table, and returns its new location. */
  Location place(String attempt, Location staged, String tableFolder) {
    Location placed = table.open(folder(tableFolder, attempt));
    notes
        .child(attempt)
        .create((table.ledger().id().orElseThrow() + " " + placed.uri()).getBytes(UTF_8));
    // Dropping a partition removes the empty folders above it, and this file stops that here.
    Location notice = placed.parent().child("_README");
    if (!notice.exists()) {
      notice.create(NOTICE.getBytes(UTF_8));
      FolderRights.copyFrom(
          table.open(tableFolder),
          Stream.of(placed.parent(), notice).flatMap(made -> made.stat().stream()).toList());
    }
    Folders.move(staged, placed);
    if (!ObjectStore.holds(placed)) {
      FolderRights.copyFrom(table.open(tableFolder), Folders.tree(placed));
    }
    return placed;
  }

  /** Leaves an attempt's files for Hive to delete, once they are all in partitions. */
  void handOver(String attempt) {
    Location note = notes.child(attempt);
    if (note.exists()) {
      quietly(() -> Folders.removeEmpty(folderOf(note)));
      note.delete();
    }
  }

  /** Removes what attempts placed for periods that have no unfinished change any more. */
  public void deleteUnused() {
    quietly(() -> table.access().listEarlier(notes).forEach(note -> deleteUnused(note.location())));
  }

  private void deleteUnused(Location note) {
    if (note.name().startsWith(".")) {
      return;
    }
    if (!table.ledger().id().equals(Optional.of(words(note).get(0)))) {
      // A ledger that was rebuilt since may have adopted its files.
      handOver(note.name());
      return;
    }
    Set<String> unfinished =
        table.ledger().unfinished().stream().map(PeriodId::digits).collect(toSet());
    Location placed = folderOf(note);
    boolean allOver = true;
    for (FileEntry period : placed.list()) {
      if (unfinished.contains(period.name())) {
        allOver = false;
      } else {
        period.location().list().stream()
            .flatMap(hour -> hour.location().list().stream())
            .filter(file -> file.name().endsWith(fileName(note.name())))
            .forEach(file -> file.location().delete());
        Folders.removeEmpty(period.location());
      }
    }
    if (allOver) {
      handOver(note.name());
    }
  }

  private Location folderOf(Location note) {
    return table.open(Lists.reverse(words(note)).get(0));
  }

  /** Returns the two words of a note: the ledger's id and the folder. */
  private static List<String> words(Location note) {
    return Splitter.on(' ').limit(2).splitToList(new String(note.read(), UTF_8));
  }

  private static void quietly(Runnable tidying) {
    try {
      tidying.run();
    } catch (Failure e) {
      LOG.debug("Unused files stay under the table until the next run", e);
    }
  }
}
