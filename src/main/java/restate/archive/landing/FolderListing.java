package restate.archive.landing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.storage.FileEntry;
import restate.storage.FolderEntries;
import restate.storage.Location;
import restate.storage.ObjectStore;

/**
 * The files below a folder, without those that {@link FileNames} passes over, and those that a
 * {@link SparkSinkLog} has not committed.
 *
 * @param files the files by their paths, in the order of a depth-first walk
 * @param unlisted the subfolders that could not be listed, by their paths
 * @param loaded the files that were set apart as {@link Recognizer recognized}, in any order. Their
 *     names have not been looked at.
 * @param temporary the files that are passed over because they have a temporary name
 */
public record FolderListing(
    Map<String, FileEntry> files,
    SortedMap<String, Failure> unlisted,
    List<Found> loaded,
    SortedMap<String, FileEntry> temporary) {
  /** Only a loop of symbolic links goes deeper. */
  private static final int DEEPEST = 16;

  /** Tells the files that are in the table as they are. Any thread may call it. */
  interface Recognizer {
    Recognizer NONE = (path, size, modified, mark) -> null;

    /** Returns the digits of the file's period, or null unless it is loaded and unchanged. */
    @Nullable String periodOf(String path, long size, long modified, long mark);
  }

  /** An entry, with its period if it was recognized. */
  record Found(String path, FolderEntries.Listed listed, @Nullable String period) {}

  /** Lists the folder. The prefix starts each path, and is empty or ends in a slash. */
  public static FolderListing of(Location folder, String prefix, FileNames names) {
    return of(folder, prefix, names, Recognizer.NONE);
  }

  static FolderListing of(Location folder, String prefix, FileNames names, Recognizer recognizer) {
    FolderListing listing =
        new FolderListing(
            new LinkedHashMap<>(), new TreeMap<>(), new ArrayList<>(), new TreeMap<>());
    if (ObjectStore.holds(folder)) {
      listing.addObjects(folder, prefix, names, recognizer);
    } else {
      listing.walk(folder, prefix, 0, names, recognizer);
    }
    if (!listing.files.isEmpty()) {
      SparkSinkLog.above(folder).ifPresent(log -> listing.obey(log, prefix));
    }
    return listing;
  }

  /** Fails if a subfolder could not be listed. Call it before treating a file as absent. */
  @CanIgnoreReturnValue
  public FolderListing requireWhole() {
    if (!unlisted.isEmpty()) {
      throw Failure.ofAll(List.copyOf(unlisted.values()));
    }
    return this;
  }

  /** A walk would make a request for each folder, and a feed may have one for every hour. */
  private void addObjects(Location folder, String prefix, FileNames names, Recognizer recognizer) {
    SortedMap<String, FileEntry> others =
        new TreeMap<>(Comparator.comparing(path -> path.replace('/', '\0')));
    Map<String, Boolean> passedOver = new HashMap<>();
    Set<String> sinks = new TreeSet<>();
    FolderEntries.objectsBelow(folder)
        .forEach(
            (relative, listed) -> {
              String path = prefix.concat(relative);
              int log = relative.indexOf(SparkSinkLog.NAME + "/");
              if (log == 0 || (log > 0 && relative.charAt(log - 1) == '/')) {
                sinks.add(relative.substring(0, log));
              }
              for (int end = prefix.length(); (end = path.indexOf('/', end + 1)) > 0; ) {
                if (passedOver.computeIfAbsent(
                    path.substring(0, end), above -> names.isPassedOver(above, true))) {
                  return;
                }
              }
              String period =
                  recognizer.periodOf(path, listed.size(), listed.modified(), listed.mark());
              if (period != null) {
                loaded.add(new Found(path, listed, period));
              } else if (!names.isPassedOver(path, false)) {
                others.put(path, listed.entry());
              } else {
                noteIfTemporary(path, listed, names);
              }
            });
    files.putAll(others);
    sinks.forEach(sink -> obey(new SparkSinkLog(folder.child(sink)), prefix + sink));
  }

  private void walk(Location at, String prefix, int depth, FileNames names, Recognizer recognizer) {
    if (depth > DEEPEST) {
      throw new Failure(
          ErrorCode.CONFIG,
          at + " is over " + DEEPEST + " folders deep. Look for a link that points back up.");
    }
    List<Found> others = new ArrayList<>();
    for (Found found : list(at, prefix, depth, recognizer)) {
      (found.period() == null ? others : loaded).add(found);
    }
    others.sort(Comparator.comparing(Found::path));
    for (Found found : others) {
      if (names.isPassedOver(found.path(), found.listed().isFolder())) {
        noteIfTemporary(found.path(), found.listed(), names);
        continue;
      }
      FileEntry entry = found.listed().entry();
      if (entry.isFolder()) {
        walk(entry.location(), found.path() + "/", depth + 1, names, recognizer);
      } else {
        files.put(found.path(), entry);
      }
    }
    if (others.stream().anyMatch(found -> found.path().equals(prefix + SparkSinkLog.NAME))) {
      obey(new SparkSinkLog(at), prefix);
    }
  }

  /**
   * Forgets the files below the prefix that the log has not committed, or all if it is unusable.
   */
  private void obey(SparkSinkLog log, String prefix) {
    Collection<String> paths =
        Stream.concat(files.keySet().stream(), temporary.keySet().stream())
            .filter(path -> path.startsWith(prefix))
            .map(path -> path.substring(prefix.length()))
            .toList();
    try {
      paths = log.uncommitted(paths);
    } catch (Failure e) {
      unlisted.put(prefix + SparkSinkLog.NAME + "/", e);
    }
    for (String path : paths) {
      files.remove(prefix + path);
      temporary.remove(prefix + path);
    }
  }

  private void noteIfTemporary(String path, FolderEntries.Listed listed, FileNames names) {
    if (!listed.isFolder() && names.finished(path).isPresent()) {
      temporary.put(path, listed.entry());
    }
  }

  private List<Found> list(Location at, String prefix, int depth, Recognizer recognizer) {
    try {
      return FolderEntries.map(
          at,
          listed -> {
            String path = prefix.concat(listed.name());
            return new Found(
                path,
                listed,
                listed.isFolder()
                    ? null
                    : recognizer.periodOf(path, listed.size(), listed.modified(), listed.mark()));
          });
    } catch (Failure e) {
      if (depth == 0 || e.code() != ErrorCode.STORAGE_FAILED) {
        throw e;
      }
      unlisted.put(
          prefix,
          new Failure(
              e.code(), e.getMessage() + " If it holds no events, add it to source.ignore.", e));
      return List.of();
    }
  }
}
