package restate.input;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.model.Dialect;
import restate.model.Omittable;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.storage.Checksum;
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
   * @param detected what the whole file showed, which the rest of it may not
   */
  public record Notes(long run, List<Long> gaps, @Omittable @Nullable Detected detected) {}

  /**
   * The dialect that a file had before it lost any record.
   *
   * @param settings a checksum of the settings and columns with which it was read
   */
  public record Detected(Dialect dialect, String settings) {
    public static Detected of(Dialect dialect, ReadSpec readSpec) {
      return new Detected(dialect, Checksum.of(Json.text(readSpec.withShaping(Shaping.NONE))));
    }

    /** Returns whether this read spec would have detected the same. */
    public boolean holdsFor(ReadSpec readSpec) {
      return equals(of(dialect, readSpec));
    }
  }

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
        ? new Notes(0, List.of(), null)
        : notes.attempt("read", () -> Json.MAPPER.readValue(notes.read(), Notes.class));
  }

  /** Returns what the file showed before an erasure, if it has been through one. */
  public static Optional<Detected> detectedIn(Location file) {
    return of(file).isPresent() && notesOf(file).exists()
        ? Optional.ofNullable(readNotes(file).detected())
        : Optional.empty();
  }

  @Override
  public String toString() {
    return delivered + ".erased-" + erased + "." + sha256;
  }
}
