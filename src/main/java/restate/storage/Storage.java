package restate.storage;

import java.util.Optional;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/** Opens an address on the file system that it belongs to. */
public interface Storage {
  Location open(Address address);

  /** Opens the state folder, and fails unless its store can create a file atomically. */
  Location openState(Address address);

  /** Returns a file that was named on the command line, or fails if there is none. */
  default FileEntry existingFile(Address address) {
    Optional<FileEntry> file = open(address).stat();
    if (file.isEmpty() || file.get().isFolder()) {
      throw new Failure(
          ErrorCode.USAGE, "There is no file " + Wording.printable(address.toString()) + ".");
    }
    return file.get();
  }
}
