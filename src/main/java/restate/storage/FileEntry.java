package restate.storage;

import java.nio.file.Files;
import java.util.Optional;

/** The status of a file or folder at one moment. {@code modified} is in epoch milliseconds. */
public record FileEntry(Location location, boolean isFolder, long size, long modified) {
  static final long UNKNOWN_SIZE = -1;

  /** Returns true if the status cannot be read, as for a link to a disk that is gone. */
  public boolean isDeadEnd() {
    return size == UNKNOWN_SIZE;
  }

  public String name() {
    return location.name();
  }

  /** Returns whether the file still has this size and modification time. */
  public boolean isUnchanged() {
    return isDeadEnd()
        ? location.onDisk().filter(Files::exists).isEmpty()
        : location.stat().equals(Optional.of(this));
  }
}
