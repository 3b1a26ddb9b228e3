package restate.storage;

import java.net.URI;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;

/** Operations on folders and the files in them. */
public final class Folders {
  /** On S3 a rename is a copy within the store, which takes seconds and no work here. */
  private static final int MOVES_AT_ONCE = 32;

  private Folders() {}

  /** Moves a folder by renaming it if possible, or else by copying. The target must not exist. */
  public static void move(Location from, Location to) {
    to.parent().makeFolder();
    if (!renamedWithinStore(from, to)) {
      if (to.exists()) {
        // Hadoop would put the copy inside it.
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            "Only a part of " + from + " was moved to " + to + ". Run the command again.");
      }
      copyAndDelete(from, to);
    }
  }

  /**
   * Moves files by renaming them if possible, or else by copying. After a failure, none of the
   * targets exists.
   */
  public static void moveFiles(Map<Location, Location> targets) {
    try {
      targets.values().stream().map(Location::parent).distinct().forEach(Location::makeFolder);
      forEach(
          List.copyOf(targets.entrySet()),
          move -> ObjectStore.holds(move.getKey()) ? move.getKey() : move.getValue(),
          move -> {
            if (!renamedWithinStore(move.getKey(), move.getValue())) {
              copyAndDelete(move.getKey(), move.getValue());
            }
          });
    } catch (Failure e) {
      targets.values().forEach(Location::deleteQuietly);
      throw e;
    }
  }

  /**
   * Acts on each item: side by side if their places are on an object store, and otherwise in turn.
   */
  public static <T> void forEach(List<T> items, Function<T, Location> place, Consumer<T> action) {
    if (items.stream().map(place).noneMatch(ObjectStore::holds)) {
      items.forEach(action);
      return;
    }
    ExecutorService threads = Executors.newFixedThreadPool(MOVES_AT_ONCE);
    try {
      Workers.await(
          CompletableFuture.allOf(
              items.stream()
                  .map(item -> CompletableFuture.runAsync(() -> action.accept(item), threads))
                  .toArray(CompletableFuture<?>[]::new)));
    } finally {
      threads.shutdownNow();
    }
  }

  /** Lists a folder itself, and all files and folders below it. */
  public static List<FileEntry> tree(Location folder) {
    List<FileEntry> entries = new ArrayList<>(folder.stat().stream().toList());
    for (int at = 0; at < entries.size(); at++) {
      if (entries.get(at).isFolder()) {
        entries.addAll(entries.get(at).location().list());
      }
    }
    return entries;
  }

  /** Removes every folder that contains no file, including this one. It never deletes a file. */
  public static void removeEmpty(Location folder) {
    folder.list().stream()
        .filter(FileEntry::isFolder)
        .forEach(inner -> removeEmpty(inner.location()));
    if (folder.list().isEmpty()) {
      folder.attempt("delete", () -> folder.fileSystem().delete(folder.path(), false));
    }
  }

  /** Removes a folder if it is empty, and then its empty ancestors below the root. */
  public static void removeEmptyBelow(Location root, Location folder) {
    for (Location at = folder; !at.equals(root) && at.list().isEmpty(); at = at.parent()) {
      removeEmpty(at);
    }
  }

  /**
   * Returns the file's path relative to the folder, if it is inside it. Symbolic links to this
   * folder or to the file's own folder are resolved.
   */
  public static Optional<String> pathBelow(Location folder, Location file) {
    return relative(folder.uri(), file.uri())
        .or(
            () ->
                realPath(folder)
                    .flatMap(
                        root ->
                            realPath(file.parent())
                                .flatMap(at -> relative(root, at + "/" + file.name()))));
  }

  /** Returns the location that a URI names, if that is on the same file system as this folder. */
  public static Optional<Location> onSameStore(Location folder, String uri) {
    URI own = folder.path().toUri();
    return Optional.of(uri)
        .filter(text -> !text.isEmpty())
        .map(Path::new)
        .filter(
            path ->
                Objects.equals(path.toUri().getScheme(), own.getScheme())
                    && Objects.equals(path.toUri().getAuthority(), own.getAuthority()))
        .map(path -> new Location(folder.fileSystem(), path));
  }

  private static Optional<String> relative(String folder, String file) {
    String prefix = folder.endsWith("/") ? folder : folder + "/";
    return file.startsWith(prefix)
        ? Optional.of(file.substring(prefix.length()))
        : Optional.empty();
  }

  private static Optional<String> realPath(Location folder) {
    return folder
        .onDisk()
        .filter(Files::exists)
        .map(file -> folder.attempt("look at", file::toRealPath).toString());
  }

  /** Tries a rename, which fails across disks or across HDFS encryption zones. */
  public static boolean renamed(Location from, Location to) {
    try {
      return from.renameUnlessTaken(to);
    } catch (Failure e) {
      LoggerFactory.getLogger(Folders.class).debug("Cannot rename {}", from, e);
      return false;
    }
  }

  private static boolean renamedWithinStore(Location from, Location to) {
    // Two connections to one bucket may have keys for different folders.
    return from.fileSystem().getUri().equals(to.fileSystem().getUri())
        && (!ObjectStore.holds(from) || from.fileSystem().equals(to.fileSystem()))
        && renamed(from, to);
  }

  private static void copyAndDelete(Location from, Location to) {
    FileSystem store = to.fileSystem();
    Configuration hadoop = store.getConf();
    to.attempt(
        "write",
        () -> FileUtil.copy(from.fileSystem(), from.path(), store, to.path(), false, hadoop));
    from.delete();
  }
}
