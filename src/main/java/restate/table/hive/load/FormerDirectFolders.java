package restate.table.hive.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.config.RouteName;
import restate.error.Failure;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.HiddenFolders;

/**
 * Clears what release 0.2.0 has left. Its {@code direct} route put a hidden folder under the table
 * for each attempt, and named it in a note until Hive had counted its rows.
 */
public final class FormerDirectFolders {
  private static final Logger LOG = LoggerFactory.getLogger(FormerDirectFolders.class);

  private static final String ROOT = "_restate" + HiddenFolders.READ_ANYWAY;
  private static final String NOTICE = "_README";

  private final HiveTable table;
  private final Location notes;

  public FormerDirectFolders(HiveTable table) {
    this.table = table;
    this.notes = table.access().folders().placed();
  }

  /** Returns the folder that has all the attempts' folders. The table must exist. */
  public Location root() {
    return table.folders().root().child(ROOT);
  }

  /** Returns true if a partition with this location is in a hidden folder. */
  public static boolean hides(String location) {
    return location.contains("/" + ROOT + "/");
  }

  /** Removes those of these folders of partitions that are hidden and empty. */
  public void removeEmptied(Collection<Location> folders) {
    List<Location> hidden =
        folders.stream().filter(one -> Folders.pathBelow(root(), one).isPresent()).toList();
    if (!hidden.isEmpty()) {
      quietly(
          () -> {
            hidden.forEach(folder -> Folders.removeEmptyBelow(root(), folder));
            removeRootIfEmpty();
          });
    }
  }

  public void removeRootIfEmpty() {
    if (root().names().stream().allMatch(name -> name.contains(NOTICE))) {
      root().delete();
    }
  }

  /** Leaves an attempt's files for Hive to delete, once they are all in partitions. */
  private void handOver(String attempt) {
    Location note = notes.child(attempt);
    if (note.exists()) {
      quietly(() -> Folders.removeEmpty(folderOf(note)));
      note.delete();
    }
  }

  /**
   * Removes what attempts placed for periods that have no unfinished change any more. The folder of
   * the notes then shows {@code status} whether the table has a hidden folder.
   */
  public void deleteUnused() {
    quietly(
        () -> {
          table.access().listEarlier(notes).forEach(note -> deleteUnused(note.location()));
          boolean noted = notes.exists();
          if (table.exists() && (noted || table.settings().route() == RouteName.DIRECT)) {
            if (root().exists()) {
              notes.makeFolder();
            } else if (noted) {
              notes.delete();
            }
          }
        });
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
            .filter(file -> file.name().endsWith(note.name() + ".orc"))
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
