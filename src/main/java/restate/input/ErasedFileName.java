package restate.input;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.storage.Json;
import restate.storage.Location;

/**
 * The name of an archived file from which records have been erased. The ledger goes on knowing the
 * file by its first checksum, so a landing file with those bytes does not count as changed.
 *
 * @param delivered the checksum that the file was archived under
 * @param erased how many records it has lost
 * @param sha256 the checksum of what is left
 */
public record ErasedFileName(String delivered, long erased, String sha256) {
  private static final Pattern SHAPE =
      Pattern.compile("([^.]+)\\.erased-([0-9]{1,18})\\.([0-9a-f]{64})");

  /**
   * What is kept beside such a file, as JSON.
   *
   * @param run the run of the erasure that last changed it, or 0 if it arrived later
   * @param gaps the first numbers of the erased records, if the file's format cannot leave gaps
   */
  public record Notes(long run, List<Long> gaps) {}

  public static Optional<ErasedFileName> of(Location file) {
    return Optional.of(SHAPE.matcher(file.name()))
        .filter(Matcher::matches)
        .map(
            parts ->
                new ErasedFileName(parts.group(1), Long.parseLong(parts.group(2)), parts.group(3)));
  }

  public static Location notesOf(Location file) {
    return file.parent().child(file.name() + ".json");
  }

  /** Reads a file's notes. A file from which nothing has been erased has empty ones. */
  public static Notes readNotes(Location file) {
    Location notes = notesOf(file);
    return of(file).isEmpty()
        ? new Notes(0, List.of())
        : notes.attempt("read", () -> Json.MAPPER.readValue(notes.read(), Notes.class));
  }

  @Override
  public String toString() {
    return delivered + ".erased-" + erased + "." + sha256;
  }
}
