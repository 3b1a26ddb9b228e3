package restate.archive.landing;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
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
 */
public final class FolderListing {
  /** Only a loop of symbolic links goes deeper. */
  private static final int DEEPEST = 16;

  private final FileNames names;
  private final Recognizer recognizer;

  /**
   * On S3, all entries by their folders. A request for each folder would be one for every hour of a
   * feed.
   */
  private final Optional<ListMultimap<String, FolderEntries.Listed>> objects;

  private final Map<String, FileEntry> files = new LinkedHashMap<>();
  private final SortedMap<String, Failure> unlisted = new TreeMap<>();
  private final List<FileEntry> subfolders = new ArrayList<>();
  private final List<Found> loaded = new ArrayList<>();
  private final SortedMap<String, FileEntry> temporary = new TreeMap<>();

  /** Tells the files that are in the table as they are. Any thread may call it. */
  interface Recognizer {
    Recognizer NONE = (path, size, modified, mark) -> null;

    /** Returns the digits of the file's period, or null unless it is loaded and unchanged. */
    @Nullable String periodOf(String path, long size, long modified, long mark);
  }

  /** An entry, with its period if it was recognized. */
  record Found(String path, FolderEntries.Listed listed, @Nullable String period) {}

  FolderListing(Location folder, String prefix, FileNames names, Recognizer recognizer) {
    this.names = names;
    this.recognizer = recognizer;
    this.objects =
        ObjectStore.holds(folder)
            ? Optional.of(FolderEntries.objectsBelow(folder, prefix))
            : Optional.empty();
    walk(folder, prefix, 0);
    if (!files.isEmpty()) {
      SparkSinkLog.above(folder).ifPresent(log -> obey(log, prefix));
    }
  }

  /** Lists the folder. The prefix starts each path, and is empty or ends in a slash. */
  public static FolderListing of(Location folder, String prefix, FileNames names) {
    return new FolderListing(folder, prefix, names, Recognizer.NONE);
  }

  /**
   * Returns the files that were not recognized, by their paths, in the order of a depth-first walk.
   */
  public Map<String, FileEntry> files() {
    return files;
  }

  List<FileEntry> subfolders() {
    return subfolders;
  }

  /** Returns the subfolders that could not be listed, by their paths. */
  SortedMap<String, Failure> unlisted() {
    return unlisted;
  }

  /** Returns the files that were recognized, in any order. Their names have not been looked at. */
  List<Found> loaded() {
    return loaded;
  }

  /** Returns the files that are passed over because they have a temporary name. */
  SortedMap<String, FileEntry> temporary() {
    return temporary;
  }

  /** Fails if a subfolder could not be listed. Call it before treating a file as absent. */
  @CanIgnoreReturnValue
  public FolderListing requireWhole() {
    if (!unlisted.isEmpty()) {
      throw Failure.ofAll(List.copyOf(unlisted.values()));
    }
    return this;
  }

  private void walk(Location at, String prefix, int depth) {
    if (depth > DEEPEST && objects.isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          at + " is over " + DEEPEST + " folders deep. Look for a link that points back up.");
    }
    List<Found> others = new ArrayList<>();
    list(at, prefix, depth).forEach(found -> (found.period() == null ? others : loaded).add(found));
    others.sort(Comparator.comparing(Found::path));
    for (Found found : others) {
      boolean isFolder = found.listed().isFolder();
      if (names.isPassedOver(found.path(), isFolder)) {
        if (!isFolder && names.finished(found.path()).isPresent()) {
          temporary.put(found.path(), found.listed().entry());
        }
      } else if (isFolder) {
        FileEntry subfolder = found.listed().entry();
        subfolders.add(subfolder);
        walk(subfolder.location(), found.path() + "/", depth + 1);
      } else {
        files.put(found.path(), found.listed().entry());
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

  private List<Found> list(Location at, String prefix, int depth) {
    Function<FolderEntries.Listed, Found> recognize = listed -> recognize(prefix, listed);
    try {
      return objects
          .map(all -> Lists.transform(all.get(prefix), recognize::apply))
          .orElseGet(() -> FolderEntries.map(at, recognize));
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

  private Found recognize(String prefix, FolderEntries.Listed listed) {
    String path = prefix.concat(listed.name());
    String period =
        listed.isFolder()
            ? null
            : recognizer.periodOf(path, listed.size(), listed.modified(), listed.mark());
    return new Found(path, listed, period);
  }
}
