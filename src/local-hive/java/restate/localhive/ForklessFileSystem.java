package restate.localhive;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * A local file system that starts no child processes. Without its native library, Hadoop runs
 * {@code chmod} for each file that it creates, and {@code ls} to find each file's owner.
 */
public final class ForklessFileSystem extends LocalFileSystem {
  /** Called by Hadoop, which finds this class through {@code fs.file.impl}. */
  public ForklessFileSystem() {
    super(new Raw());
    // Hive moves files without their .crc files, and a stale .crc file fails the next read.
    setWriteChecksum(false);
    setVerifyChecksum(false);
  }

  private static final class Raw extends RawLocalFileSystem {
    private static final URI HIVE_JAR =
        URI.create(
            org.apache.hadoop.hive.ql.exec.tez.DagUtils.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString());

    /** Hive looks for its own jar at a path that it has percent-encoded and never decodes. */
    @Override
    public File pathToFile(Path path) {
      File file = super.pathToFile(path);
      return file.getPath().equals(HIVE_JAR.getRawPath()) ? new File(HIVE_JAR) : file;
    }

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      String symbols =
          permission.getUserAction().SYMBOL
              + permission.getGroupAction().SYMBOL
              + permission.getOtherAction().SYMBOL;
      Files.setPosixFilePermissions(
          pathToFile(path).toPath(), PosixFilePermissions.fromString(symbols));
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      FileStatus status = super.getFileStatus(path);
      PosixFileAttributes attributes;
      try {
        attributes = Files.readAttributes(pathToFile(path).toPath(), PosixFileAttributes.class);
      } catch (NoSuchFileException e) {
        throw new FileNotFoundException(e.getMessage());
      }
      return new FileStatus(
          status.getLen(),
          status.isDirectory(),
          1,
          status.getBlockSize(),
          status.getModificationTime(),
          status.getAccessTime(),
          FsPermission.valueOf("-" + PosixFilePermissions.toString(attributes.permissions())),
          attributes.owner().getName(),
          attributes.group().getName(),
          status.getPath());
    }
  }
}
