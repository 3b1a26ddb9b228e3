package restate.storage;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Local files without {@code .crc} twins, and without a {@code chmod} process for each. */
final class LocalDisk extends RawLocalFileSystem {
  static LocalDisk open() throws IOException {
    LocalDisk disk = new LocalDisk();
    disk.initialize(URI.create("file:///"), new Configuration(false));
    return disk;
  }

  /** Hadoop would force its own umask of 022 on a folder that a group shares. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}

  /** The inherited method answers false and drops the reason. */
  @Override
  public boolean mkdirs(Path path) throws IOException {
    if (!pathToFile(path).isDirectory()) {
      Files.createDirectories(pathToFile(path).toPath());
    }
    return true;
  }

  /**
   * Hadoop's local rename overwrites, and Java's looks first, which a rival can slip past. A link
   * cannot be slipped past, but a kill may leave both names, which only a draft can afford.
   */
  static boolean renameUnlessTaken(java.nio.file.Path from, java.nio.file.Path to, boolean isDraft)
      throws IOException {
    try {
      if (isDraft && link(from, to)) {
        Files.delete(from);
      } else {
        Files.move(from, to);
      }
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    try (FileChannel folder = FileChannel.open(requireNonNull(to.getParent()))) {
      folder.force(true);
    }
    return true;
  }

  /** Answers false on a disk that has no hard links. */
  private static boolean link(java.nio.file.Path from, java.nio.file.Path to) throws IOException {
    try {
      Files.createLink(to, from);
      return true;
    } catch (FileAlreadyExistsException e) {
      throw e;
    } catch (FileSystemException | UnsupportedOperationException e) {
      return false;
    }
  }
}
