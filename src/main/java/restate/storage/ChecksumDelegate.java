package restate.storage;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has other machines or threads copy and sum files. It may leave out any file, and the caller then
 * does that work itself.
 */
public interface ChecksumDelegate {
  ChecksumDelegate NONE = new ChecksumDelegate() {};

  /**
   * A draft that holds a file's bytes, and their SHA-256.
   *
   * @param original where the bytes can be read faster, if anywhere
   */
  record Copy(Location draft, String sha256, @Nullable Original original) {
    public Copy(Location draft, String sha256) {
      this(draft, sha256, null);
    }
  }

  /**
   * Returns this delegate or, if there is none, one that uses this machine's workers. That one
   * keeps its sums, so it must not outlive a change of the files.
   */
  default ChecksumDelegate orWorkers() {
    return this == NONE ? new WorkerChecksums() : this;
  }

  /** Sums these files ahead of the calls to {@link #sha256}, all at once. */
  default void prefetch(Stream<Location> files) {}

  /** Returns the file's SHA-256, if it has been summed and has not changed since. */
  default Optional<String> sha256(Location file) {
    return Optional.empty();
  }

  /** Notes the SHA-256 of a file to which a copy has been renamed. */
  default void note(Location file, String sha256) {}

  /** Copies files to drafts in the folder, and returns the copies by their sources. */
  default Map<Location, Copy> copy(List<FileEntry> files, Location folder) {
    return Map.of();
  }
}
