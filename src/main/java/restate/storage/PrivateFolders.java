package restate.storage;

import static org.apache.hadoop.fs.CommonPathCapabilities.FS_PERMISSIONS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.fs.permission.FsPermission;
import org.slf4j.LoggerFactory;

/**
 * Closes folders to other users, and with them all that is below. The owner, the group and named
 * ACL entries keep their rights. A store without modes, such as S3, is left to its own policy.
 */
public final class PrivateFolders {
  /** The folders that restate makes in the state folder, but for staging, which Hive reads. */
  private static final List<String> OF_STATE =
      List.of(
          "archive",
          "keys",
          "ledger",
          "lock",
          "rejects",
          "samples",
          "scratch",
          "sessions",
          "swaps");

  private static final String MODE = "unix:mode";
  private static final int ALL_BITS = 07777;
  private static final int OTHERS = 07;

  private PrivateFolders() {}

  /** Creates or closes the state's folders, and returns those that this user may not close. */
  public static List<Location> closeState(Location state) {
    return OF_STATE.stream().map(state::child).filter(folder -> !createClosed(folder)).toList();
  }

  /** Creates a folder if need be, and closes it. Returns false if other users still have rights. */
  @CanIgnoreReturnValue
  public static boolean createClosed(Location folder) {
    if (!hasModes(folder)) {
      return true;
    }
    if (!folder.exists()) {
      folder.makeFolder();
    }
    try {
      if ((modeOf(folder) & OTHERS) == 0) {
        return true;
      }
      setMode(folder, modeOf(folder) & ~OTHERS);
      return (modeOf(folder) & OTHERS) == 0;
    } catch (IOException e) {
      LoggerFactory.getLogger(PrivateFolders.class).debug("{} stays open", folder, e);
      return false;
    }
  }

  private static boolean hasModes(Location folder) {
    Location.Access<Boolean> ask =
        () -> folder.fileSystem().hasPathCapability(folder.path(), FS_PERMISSIONS);
    return !ObjectStore.holds(folder)
        && (folder.onDisk().isPresent() || folder.attempt("look at", ask));
  }

  /** Java's POSIX permissions lack the setgid bit, by which a shared folder passes on its group. */
  private static int modeOf(Location folder) throws IOException {
    Path file = folder.onDisk().orElse(null);
    return file != null
        ? (int) Files.getAttribute(file, MODE) & ALL_BITS
        : folder.fileSystem().getFileStatus(folder.path()).getPermission().toShort();
  }

  private static void setMode(Location folder, int mode) throws IOException {
    Path file = folder.onDisk().orElse(null);
    if (file != null) {
      Files.setAttribute(file, MODE, mode);
    } else {
      folder.fileSystem().setPermission(folder.path(), new FsPermission((short) mode));
    }
  }
}
