package restate.storage;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.permission.FsPermission;

/** The less usual ways of writing a small file, each as its store allows. */
public final class FileWrites {
  private FileWrites() {}

  /** Writes a complete file in place of any older one. Only on HDFS is it missing for a moment. */
  public static void replace(Location file, byte[] bytes) {
    if (ObjectStore.holds(file)) {
      file.attempt(
          "write",
          () -> {
            ObjectStore.put(file, bytes);
            return file;
          });
      return;
    }
    Location draft = file.parent().draft(out -> out.write(bytes));
    try {
      if (file.onDisk().isPresent()) {
        file.attempt(
            "write",
            () ->
                Files.move(
                    draft.onDisk().orElseThrow(),
                    file.onDisk().orElseThrow(),
                    StandardCopyOption.ATOMIC_MOVE));
      } else {
        file.delete();
        draft.renameUnlessTaken(file);
      }
    } finally {
      draft.deleteQuietly();
    }
  }

  /** Does the same with a rename that overwrites, so that the file is never missing on HDFS. */
  public static void replaceAtomically(Location file, byte[] bytes) {
    if (ObjectStore.holds(file) || file.onDisk().isPresent()) {
      replace(file, bytes);
      return;
    }
    Location draft = file.parent().draft(out -> out.write(bytes));
    try {
      file.attempt(
          "write",
          () -> {
            FileUtil.rename(file.fileSystem(), draft.path(), file.path(), Options.Rename.OVERWRITE);
            return file;
          });
    } finally {
      draft.deleteQuietly();
    }
  }

  /** Creates an empty file and its folder. An empty file cannot be half written. */
  public static void createEmpty(Location file) {
    file.attempt(
        "create",
        () -> {
          file.fileSystem().create(file.path(), true).close();
          return file;
        });
  }

  /** Creates a file that only its owner can read. On S3, the bucket's policy alone decides that. */
  public static void createPrivate(Location file, byte[] bytes) {
    file.parent().makeFolder();
    file.attempt(
        "write",
        () -> {
          if (file.onDisk().isPresent()) {
            Files.createFile(
                file.onDisk().get(),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
          }
          try (OutputStream out =
              file.fileSystem()
                  .createFile(file.path())
                  .overwrite(true)
                  .permission(new FsPermission("600"))
                  .build()) {
            out.write(bytes);
          }
          return file;
        });
  }

  /**
   * Sets a file's modification time. On S3 the file is put again, and gets the store's own time.
   */
  public static void setModified(Location file, long epochMillis) {
    if (ObjectStore.holds(file)) {
      replace(file, file.read());
    } else {
      file.attempt(
          "touch",
          () -> {
            file.fileSystem().setTimes(file.path(), epochMillis, -1);
            return file;
          });
    }
  }
}
