package restate.storage;

import java.util.Optional;

/** A file or folder as it was when it was looked at. {@code modified} is in epoch milliseconds. */
public record Listed(Location location, boolean isFolder, long size, long modified) {
  public String name() {
    return location.name();
  }

  /** Whether it still has that size and modification time. */
  public boolean isUnchanged() {
    return location.look().equals(Optional.of(this));
  }
}
