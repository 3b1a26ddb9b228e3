package restate.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterators;
import com.google.common.collect.ListMultimap;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** Lists a folder as cheaply as it can, for one that may hold ten years of files. */
public final class FolderEntries {
  private static final int ENTRIES_PER_TASK = 2_000;

  private FolderEntries() {}

  /** A {@link FileEntry} without its location, which takes longer to make than the rest. */
  public record Listed(
      Location folder, String name, boolean isFolder, long size, long modified, long mark) {
    public FileEntry entry() {
      return new FileEntry(folder.child(name), isFolder, size, modified, mark);
    }

    static Listed of(FileEntry entry) {
      return new Listed(
          entry.location().parent(),
          entry.name(),
          entry.isFolder(),
          entry.size(),
          entry.modified(),
          entry.mark());
    }
  }

  /**
   * Lists all that is below a folder of an {@link ObjectStore}, by the path of the folder that it
   * is in. Each path starts with the prefix, and is empty or ends in a slash.
   */
  public static ListMultimap<String, Listed> objectsBelow(Location folder, String prefix) {
    int start = folder.path().toUri().getPath().replaceFirst("/$", "").length() + 1;
    ListMultimap<String, Listed> entries = ArrayListMultimap.create();
    for (FileEntry file : folder.attempt("list", () -> ObjectStore.filesBelow(folder))) {
      String path = file.location().path().toUri().getPath().substring(start);
      // The store has no folders, so each is made up when its first file is seen.
      for (Listed entry = Listed.of(file);
          ;
          entry = Listed.of(new FileEntry(entry.folder(), true, 0, 0, FileEntry.NO_MARK))) {
        path = path.substring(0, path.lastIndexOf('/', path.length() - 2) + 1);
        entries.put(prefix + path, entry);
        if (path.isEmpty() || entries.get(prefix + path).size() > 1) {
          break;
        }
      }
    }
    return entries;
  }

  /**
   * Applies a function to each entry, in any order and on any thread. That includes the {@link
   * FileEntry#isDeadEnd broken links} that Hadoop leaves out.
   */
  public static <T> List<T> map(Location folder, Function<Listed, T> function) {
    Optional<Path> onDisk = folder.onDisk().filter(Files::isDirectory);
    if (onDisk.isEmpty()) {
      return folder.list().stream().map(Listed::of).map(function).toList();
    }
    return folder.attempt("list", () -> mapOnDisk(folder, onDisk.get(), function));
  }

  private static <T> List<T> mapOnDisk(Location folder, Path onDisk, Function<Listed, T> function)
      throws IOException {
    List<Future<List<T>>> tasks = new ArrayList<>();
    List<T> results = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(onDisk)) {
      for (Iterator<List<Path>> parts = Iterators.partition(stream.iterator(), ENTRIES_PER_TASK);
          parts.hasNext(); ) {
        List<Path> part = parts.next();
        if (parts.hasNext()) {
          tasks.add(Workers.start(() -> mapAll(folder, part, function)));
        } else {
          results.addAll(mapAll(folder, part, function));
        }
      }
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    }
    tasks.forEach(task -> results.addAll(Workers.await(task)));
    return results;
  }

  private static <T> List<T> mapAll(
      Location folder, List<Path> paths, Function<Listed, T> function) {
    List<T> results = new ArrayList<>(paths.size());
    for (Path path : paths) {
      look(folder, path).map(function).ifPresent(results::add);
    }
    return results;
  }

  /** Returns empty for an entry that has gone since the folder was read. */
  static Optional<Listed> look(Location folder, Path path) {
    String name = String.valueOf(path.getFileName());
    try {
      Map<String, Object> file =
          Files.readAttributes(path, "unix:isDirectory,size,lastModifiedTime,ctime,ino");
      // A name whose bytes could not be decoded leads to no file.
      if (name.indexOf('\uFFFD') < 0 || new File(path.toString()).exists()) {
        return Optional.of(
            new Listed(
                folder,
                name,
                (Boolean) requireNonNull(file.get("isDirectory")),
                (Long) requireNonNull(file.get("size")),
                ((FileTime) requireNonNull(file.get("lastModifiedTime"))).toMillis(),
                ((FileTime) requireNonNull(file.get("ctime"))).to(TimeUnit.NANOSECONDS)
                    ^ Long.reverse((Long) requireNonNull(file.get("ino")))));
      }
    } catch (IOException e) {
      if (Files.notExists(path, LinkOption.NOFOLLOW_LINKS) || Files.exists(path)) {
        return Optional.empty();
      }
    }
    return Optional.of(
        new Listed(folder, name, false, FileEntry.UNKNOWN_SIZE, 0, FileEntry.NO_MARK));
  }
}
