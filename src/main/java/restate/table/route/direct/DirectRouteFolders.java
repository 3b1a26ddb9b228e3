package restate.table.route.direct;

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
import restate.commit.Run;
import restate.config.Address;
import restate.error.Failure;
import restate.model.ProcessTime;
import restate.storage.FileEntry;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.storage.Storage;
import restate.table.HiddenFolders;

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

  private final Storage storage;
  private final Location notes;

  public DirectRouteFolders(Location state, Storage storage) {
    this.storage = storage;
    this.notes = state.child("placed");
  }

  static String folder(String table, String attempt) {
    return table + "/" + ROOT + "/" + attempt;
  }

  /** Names a file for its attempt, since Hive may move a later attempt's file in beside it. */
  public static String fileName(String attempt) {
    return attempt + ".orc";
  }

  /** Moves the staged folder under the table, and returns its new location. */
  Location place(String attempt, Location staged, String table, String ledger) {
    Location placed = open(folder(table, attempt));
    notes.child(attempt).create((ledger + " " + placed.uri()).getBytes(UTF_8));
    // Dropping a partition removes the empty folders above it, and this file stops that here.
    Location notice = placed.parent().child("_README");
    if (!notice.exists()) {
      notice.create(NOTICE.getBytes(UTF_8));
      FolderRights.copyFrom(
          open(table),
          Stream.of(placed.parent(), notice).flatMap(made -> made.stat().stream()).toList());
    }
    Folders.move(staged, placed);
    if (!ObjectStore.holds(placed)) {
      FolderRights.copyFrom(open(table), Folders.tree(placed));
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
  public void deleteUnused(Run run) {
    quietly(
        () -> {
          List<FileEntry> found = run.listEarlier(notes);
          Set<String> unfinished =
              run.ledger().unfinished().stream().map(ProcessTime::digits).collect(toSet());
          found.stream()
              .filter(note -> !note.name().startsWith("."))
              .forEach(
                  note -> {
                    if (run.ledger().id().equals(Optional.of(words(note.location()).get(0)))) {
                      deleteUnused(note.location(), unfinished);
                    } else {
                      // A ledger that was rebuilt since may have adopted its files.
                      handOver(note.name());
                    }
                  });
        });
  }

  private void deleteUnused(Location note, Set<String> unfinished) {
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
    return open(Lists.reverse(words(note)).get(0));
  }

  /** Returns the two words of a note: the ledger's id and the folder. */
  private static List<String> words(Location note) {
    return Splitter.on(' ').limit(2).splitToList(new String(note.read(), UTF_8));
  }

  Location open(String uri) {
    return storage.open(Address.ofUri(uri));
  }

  private static void quietly(Runnable tidying) {
    try {
      tidying.run();
    } catch (Failure e) {
      LOG.debug("Unused files stay under the table until the next run", e);
    }
  }
}
