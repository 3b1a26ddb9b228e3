package restate.storage;

import java.nio.file.Files;
import java.util.Optional;

/** A file or folder as it was when it was looked at. {@code modified} is in epoch milliseconds. */
public record FileEntry(Location location, boolean isFolder, long size, long modified) {
  private static final long UNKNOWN_SIZE = -1;

  /** A name that leads to nothing that can be looked at, such as a link to a disk that is gone. */
  static FileEntry deadEnd(Location location) {
    return new FileEntry(location, false, UNKNOWN_SIZE, 0);
  }

  public boolean isDeadEnd() {
    return size == UNKNOWN_SIZE;
  }

  public String name() {
    return location.name();
  }

  /** Whether it still has that size and modification time. */
  public boolean isUnchanged() {
    return isDeadEnd()
        ? location.onDisk().filter(Files::exists).isEmpty()
        : location.stat().equals(Optional.of(this));
  }
}
