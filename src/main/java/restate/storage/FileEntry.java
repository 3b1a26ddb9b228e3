package restate.storage;

import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import java.nio.file.Files;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hdfs.protocol.HdfsFileStatus;

/**
 * The status of a file or folder at one moment.
 *
 * @param modified in epoch milliseconds
 * @param mark the file system's own mark of change, which a producer cannot preserve as it can a
 *     size and a time. It is {@link #NO_MARK} if the file system has none.
 */
public record FileEntry(Location location, boolean isFolder, long size, long modified, long mark) {
  public static final long NO_MARK = 0;
  static final long UNKNOWN_SIZE = -1;

  static FileEntry of(Location location, FileStatus status) {
    return new FileEntry(
        location,
        status.isDirectory(),
        status.getLen(),
        status.getModificationTime(),
        mark(location, status));
  }

  /** Returns true if the status cannot be read, as for a link to a disk that is gone. */
  public boolean isDeadEnd() {
    return size == UNKNOWN_SIZE;
  }

  public String name() {
    return location.name();
  }

  /** Returns whether the file still has this size, modification time and mark. */
  public boolean isUnchanged() {
    return isDeadEnd()
        ? location.onDisk().filter(Files::exists).isEmpty()
        : location.stat().filter(this::isSameAs).isPresent();
  }

  /** Some object stores give milliseconds in a listing, and whole seconds for a single object. */
  private boolean isSameAs(FileEntry now) {
    boolean rounded =
        location.onDisk().isEmpty() && (modified % 1000 == 0 || now.modified % 1000 == 0);
    return isFolder == now.isFolder
        && size == now.size
        && (rounded ? modified / 1000 == now.modified / 1000 : modified == now.modified)
        && (mark == NO_MARK || now.mark == NO_MARK || mark == now.mark);
  }

  /** The mark is made of a disk's ctime and inode, the file id of HDFS, or an object's ETag. */
  private static long mark(Location location, FileStatus status) {
    if (status instanceof HdfsFileStatus file) {
      return file.getFileId();
    }
    if (status instanceof EtagSource object && !Strings.isNullOrEmpty(object.getEtag())) {
      return Hashing.farmHashFingerprint64()
          .hashUnencodedChars(object.getEtag().replace("\"", ""))
          .asLong();
    }
    return location
        .onDisk()
        .flatMap(path -> FolderEntries.look(location.parent(), path))
        .map(FolderEntries.Listed::mark)
        .orElse(NO_MARK);
  }
}
