package restate.storage;

import com.google.common.base.Suppliers;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.LeaseRecoverable;

/**
 * Tells whether a writer has a file open. HDFS knows that of every writer. Linux shows the
 * processes of this machine and user, or those of all users to root. They are looked at once, when
 * first needed.
 */
public final class OpenFiles {
  private static final File PROCESSES = new File("/proc");
  private static final int ROOT = 0;

  /** The types of mount to which other machines can write. */
  private static final Pattern SHARED_MOUNT =
      Pattern.compile("nfs.*|cifs|smb.*|fuse.*|ceph|lustre|gpfs|beegfs|gfs2|ocfs2|9p|virtiofs");

  private final Supplier<ListMultimap<String, Path>> descriptorsByFileName =
      Suppliers.memoize(OpenFiles::descriptors);

  public boolean hasWriter(Location file) {
    Optional<Path> onDisk = file.onDisk();
    if (onDisk.isEmpty()) {
      return isLeased(file);
    }
    try {
      Path real = onDisk.get().toRealPath();
      return descriptorsByFileName.get().get(String.valueOf(real.getFileName())).stream()
          .anyMatch(descriptor -> writesTo(descriptor, real));
    } catch (IOException gone) {
      return false;
    }
  }

  /**
   * Returns false if the file could have a writer that {@link #hasWriter} misses: another user's,
   * or one on another machine. An object store shows no file until its writer has finished.
   */
  public static boolean canSeeWriters(Location file) {
    Path path = file.onDisk().orElse(null);
    try {
      return path == null
          || canSeeWriters(
              owner(PROCESSES.toPath().resolve("self")),
              owner(path),
              Files.getFileStore(path).type());
    } catch (IOException notLinuxOrGone) {
      return false;
    }
  }

  static boolean canSeeWriters(int user, int owner, String mountType) {
    return (user == ROOT || user == owner) && !SHARED_MOUNT.matcher(mountType).matches();
  }

  private static int owner(Path path) throws IOException {
    return (Integer) Files.getAttribute(path, "unix:uid");
  }

  /** Returns true if the file is on HDFS, and a writer has not yet closed it. */
  public static boolean isLeased(Location file) {
    return file.fileSystem() instanceof LeaseRecoverable store
        && file.exists()
        && !file.attempt("look at", () -> store.isFileClosed(file.path()));
  }

  /** Only the name is compared at first, since a container has the file under another path. */
  private static ListMultimap<String, Path> descriptors() {
    ListMultimap<String, Path> found = ArrayListMultimap.create();
    entries(PROCESSES)
        .filter(process -> Character.isDigit(process.getName().charAt(0)))
        .flatMap(process -> entries(new File(process, "fd")))
        .map(File::toPath)
        .forEach(descriptor -> nameOf(descriptor).ifPresent(name -> found.put(name, descriptor)));
    return found;
  }

  private static Stream<File> entries(File folder) {
    return Stream.ofNullable(folder.listFiles()).flatMap(Stream::of);
  }

  private static Optional<String> nameOf(Path descriptor) {
    try {
      return Optional.ofNullable(Files.readSymbolicLink(descriptor).getFileName())
          .map(Path::toString);
    } catch (IOException closed) {
      return Optional.empty();
    }
  }

  /** The rights of a descriptor's link are those with which the file was opened. */
  private static boolean writesTo(Path descriptor, Path file) {
    try {
      return Files.getPosixFilePermissions(descriptor, LinkOption.NOFOLLOW_LINKS)
              .contains(PosixFilePermission.OWNER_WRITE)
          && Files.isSameFile(descriptor, file);
    } catch (IOException closed) {
      return false;
    }
  }
}
