package restate.archive;

import com.google.common.collect.Maps;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;
import restate.error.Wording;
import restate.model.PeriodId;
import restate.storage.ChecksumDelegate;
import restate.storage.FencedDeleter;
import restate.storage.Location;

/**
 * Finds files in a folder of the archive, where each is named for its checksum, or else has an
 * {@link ErasedFileName}.
 */
public final class ArchiveFolder {
  private static final Pattern CHECKSUM = Pattern.compile("(fs-)?[0-9a-f]+");

  private ArchiveFolder() {}

  /** Returns the subfolders that are named for a period. */
  public static SortedMap<PeriodId, Location> byPeriod(Location folder) {
    SortedMap<PeriodId, Location> found = new TreeMap<>();
    for (String name : folder.names()) {
      try {
        found.put(new PeriodId(name), folder.child(name));
      } catch (IllegalArgumentException e) {
        LoggerFactory.getLogger(ArchiveFolder.class)
            .trace("No period: {}", Wording.printable(name));
      }
    }
    return found;
  }

  /** Returns the file, or what erasure has left of it. */
  static Location find(Location delivered) {
    return delivered.exists()
        ? delivered
        : rewrittenIn(delivered.parent()).getOrDefault(delivered.name(), delivered);
  }

  /**
   * Returns the rewritten files by their first checksums. A kill can leave two, and the later
   * counts.
   */
  static Map<String, Location> rewrittenIn(Location folder) {
    Map<String, Location> found = new HashMap<>();
    folder.names().stream()
        .flatMap(name -> ErasedFileName.of(folder.child(name)).stream())
        .sorted(Comparator.comparingLong(name -> name.erased() + name.dropped()))
        .forEach(name -> found.put(name.delivered(), folder.child(name.toString())));
    return found;
  }

  /** Returns every file by its first checksum. Of two forms of one, that is the rewritten one. */
  public static SortedMap<String, Location> filesIn(Location folder) {
    SortedMap<String, Location> files = new TreeMap<>();
    folder.names().stream()
        .filter(CHECKSUM.asMatchPredicate())
        .forEach(name -> files.put(name, folder.child(name)));
    for (Map.Entry<String, Location> form : rewrittenIn(folder).entrySet()) {
      if (CHECKSUM.matcher(form.getKey()).matches()) {
        files.merge(
            form.getKey(),
            form.getValue(),
            (whole, rest) -> Archive.isIntact(rest, ChecksumDelegate.NONE) ? rest : whole);
      }
    }
    return files;
  }

  /** Deletes all but the files with these first checksums: drafts and earlier forms too. */
  public static void deleteAllBut(Location folder, Predicate<String> wanted, Runnable lockCheck) {
    Set<String> kept = new HashSet<>();
    for (Location file : Maps.filterKeys(filesIn(folder), wanted::test).values()) {
      kept.add(file.name());
      kept.add(ErasedFileName.notesOf(file).name());
    }
    new FencedDeleter(lockCheck).deleteIn(folder, entry -> !kept.contains(entry.name()));
  }

  /** Deletes every other form of this file, whole or rewritten, and their notes. */
  public static void deleteOtherForms(Location kept, FencedDeleter deleter) {
    String delivered = ErasedFileName.of(kept).map(ErasedFileName::delivered).orElse(kept.name());
    for (String name : kept.parent().names().stream().sorted().toList()) {
      if ((name + ".").startsWith(delivered + ".")
          && !name.equals(kept.name())
          && !name.equals(ErasedFileName.notesOf(kept).name())) {
        deleter.delete(kept.parent().child(name));
      }
    }
  }

  /** Deletes a damaged copy, and returns false if there is an intact one. */
  public static boolean makeRoomFor(
      Location copy, ChecksumDelegate delegate, FencedDeleter deleter) {
    if (!copy.exists()) {
      return true;
    }
    if (Archive.isIntact(copy, delegate)) {
      return false;
    }
    deleter.delete(copy);
    return true;
  }

  /** Deletes a file in whichever form it has. It fails only if the lock is lost. */
  static void deleteQuietly(Location delivered, FencedDeleter deleter) {
    Location file = find(delivered);
    deleter.deleteQuietly(file);
    ErasedFileName.of(file).ifPresent(any -> deleter.deleteQuietly(ErasedFileName.notesOf(file)));
  }
}
