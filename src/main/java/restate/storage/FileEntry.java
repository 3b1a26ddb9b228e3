package restate.storage;

import com.google.common.base.Strings;
import java.nio.file.Files;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;

/**
 * The status of a file or folder at one moment.
 *
 * @param modified in epoch milliseconds
 * @param etag what an object store gives to tell one content from another, or else empty
 */
public record FileEntry(
    Location location, boolean isFolder, long size, long modified, String etag) {
  static final long UNKNOWN_SIZE = -1;

  static FileEntry of(Location location, FileStatus status) {
    String etag = status instanceof EtagSource source ? Strings.nullToEmpty(source.getEtag()) : "";
    return new FileEntry(
        location, status.isDirectory(), status.getLen(), status.getModificationTime(), etag);
  }

  /** Returns the status that this file should have after a rename. */
  public FileEntry at(Location other) {
    return new FileEntry(other, isFolder, size, modified, etag);
  }

  /** Returns true if the status cannot be read, as for a link to a disk that is gone. */
  public boolean isDeadEnd() {
    return size == UNKNOWN_SIZE;
  }

  public String name() {
    return location.name();
  }

  /** Returns whether the file still has this size, modification time and etag. */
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
        && (etag.isEmpty() || now.etag.isEmpty() || unquoted(etag).equals(unquoted(now.etag)));
  }

  private static String unquoted(String etag) {
    return etag.replace("\"", "");
  }
}
