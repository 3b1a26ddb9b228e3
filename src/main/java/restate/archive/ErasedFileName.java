package restate.archive;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.format.ReadHints;
import restate.model.Dialect;
import restate.model.DropRule;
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
 * @param erased how many records it has lost to erasures
 * @param dropped how many records a mirror has left out by its own {@code source.drop}
 * @param sha256 the checksum of what is left
 */
public record ErasedFileName(String delivered, long erased, long dropped, String sha256) {
  private static final Pattern SHAPE =
      Pattern.compile(
          "([^.]+)\\.erased-([0-9]{1,18})(?:\\.dropped-([0-9]{1,18}))?\\.([0-9a-f]{64})");

  /**
   * What is kept beside such a file, as JSON.
   *
   * @param run the run of the erasure that last changed it, or 0 if it arrived later
   * @param gaps the first numbers of the erased records, if the file's format cannot leave gaps
   * @param detected what the whole file showed, which the rest of it may not
   * @param droppedBy the rules by which records were left out, and without which it cannot be read
   */
  public record Notes(
      long run,
      List<Long> gaps,
      @Omittable @Nullable Detected detected,
      @Omittable List<DropRule> droppedBy) {
    public Notes {
      droppedBy = Objects.requireNonNullElse(droppedBy, List.of());
    }
  }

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
    Matcher parts = SHAPE.matcher(file.name());
    if (!parts.matches()) {
      return Optional.empty();
    }
    long erased = Long.parseLong(parts.group(2));
    long dropped = parts.group(3) == null ? 0 : Long.parseLong(parts.group(3));
    return Optional.of(new ErasedFileName(parts.group(1), erased, dropped, parts.group(4)));
  }

  /** Returns how many of the file's records have been erased. */
  public static long erasedFrom(Location file) {
    return of(file).map(ErasedFileName::erased).orElse(0L);
  }

  /** Returns how many of the file's records a mirror has left out. */
  public static long droppedFrom(Location file) {
    return of(file).map(ErasedFileName::dropped).orElse(0L);
  }

  /** Returns true unless the file lacks records that this read spec would keep. */
  public static boolean hasRecordsFor(Location file, ReadSpec readSpec) {
    return droppedFrom(file) == 0
        || readSpec.shaping().drop().containsAll(readNotes(file).droppedBy());
  }

  public static Location notesOf(Location file) {
    return file.parent().child(file.name() + ".json");
  }

  /** Reads a file's notes. A file from which nothing has been erased has empty ones. */
  public static Notes readNotes(Location file) {
    Location notes = notesOf(file);
    return of(file).isEmpty()
        ? new Notes(0, List.of(), null, List.of())
        : notes.attempt("read", () -> Json.MAPPER.readValue(notes.read(), Notes.class));
  }

  /** Returns what the file showed before an erasure, if it has been through one. */
  public static Optional<Detected> detectedIn(Location file) {
    return of(file).isPresent() && notesOf(file).exists()
        ? Optional.ofNullable(readNotes(file).detected())
        : Optional.empty();
  }

  /**
   * Returns what a reader with this read spec must know of the whole file, if this is the rest of
   * one.
   */
  static Optional<ReadHints.Remnant> remnantOf(Location file, ReadSpec readSpec) {
    if (of(file).isEmpty()) {
      return Optional.empty();
    }
    List<Long> gaps = readSpec.mapping().hasLine() ? readNotes(file).gaps() : List.of();
    Dialect dialect = detectedIn(file).map(Detected::dialect).orElse(null);
    return Optional.of(new ReadHints.Remnant(gaps, dialect));
  }

  @Override
  public String toString() {
    return delivered
        + ".erased-"
        + erased
        + (dropped == 0 ? "" : ".dropped-" + dropped)
        + "."
        + sha256;
  }
}
