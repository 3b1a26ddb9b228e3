package restate.storage;

import java.io.IOException;
import java.net.URI;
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
}
