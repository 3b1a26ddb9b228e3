package restate.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;
import restate.model.Omittable;
import restate.storage.FileEntry;

/**
 * The checksum that a landing file had at a given size, modification time (in epoch milliseconds)
 * and {@link FileEntry#mark mark of change}.
 *
 * @param head the checksum of the start of its content, by which a compressed copy is found
 */
public record FileFingerprint(
    String name,
    String sha256,
    long size,
    long modified,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) long mark,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String head) {

  /** Creates the fingerprint of a file on a store without marks. */
  public FileFingerprint(String name, String sha256, long size, long modified) {
    this(name, sha256, size, modified, FileEntry.NO_MARK, null);
  }

  public FileFingerprint withHead(@Nullable String checksum) {
    return new FileFingerprint(
        name, sha256, size, modified, mark, sha256.equals(checksum) ? null : checksum);
  }

  boolean describes(long otherSize, long otherModified, long otherMark) {
    return size == otherSize && modified == otherModified && mark == otherMark;
  }
}
