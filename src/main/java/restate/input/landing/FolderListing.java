package restate.input.landing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;

/**
 * The files below a folder, without those that {@link FileNames} passes over.
 *
 * @param files the files by their paths, in the order of a depth-first walk
 * @param unlisted the subfolders that could not be listed, by their paths
 */
public record FolderListing(Map<String, FileEntry> files, SortedMap<String, Failure> unlisted) {
  /** Only a loop of symbolic links goes deeper. */
  private static final int DEEPEST = 16;

  /** Lists the folder. The prefix starts each path, and is empty or ends in a slash. */
  public static FolderListing of(Location folder, String prefix, FileNames names) {
    FolderListing listing = new FolderListing(new LinkedHashMap<>(), new TreeMap<>());
    listing.walk(folder, prefix, 0, names);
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

  private void walk(Location at, String prefix, int depth, FileNames names) {
    if (depth > DEEPEST) {
      throw new Failure(
          ErrorCode.CONFIG,
          at + " is over " + DEEPEST + " folders deep. Look for a link that points back up.");
    }
    for (FileEntry entry : list(at, prefix, depth)) {
      String path = prefix + entry.name();
      if (names.isPassedOver(path, entry.isFolder())) {
        continue;
      }
      if (entry.isFolder()) {
        walk(entry.location(), path + "/", depth + 1, names);
      } else {
        files.put(path, entry);
      }
    }
  }

  private List<FileEntry> list(Location at, String prefix, int depth) {
    try {
      return Folders.listWithDeadEnds(at);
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
