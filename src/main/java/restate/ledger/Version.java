package restate.ledger;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import restate.schema.Recipe;
import restate.time.EventHour;
import restate.time.ProcessTime;

/**
 * One set of files for a period, and the rows that they gave.
 *
 * @param restores for a rollback, the version that it put back
 * @param hours rows per event hour
 * @param rejects the checksum of the file that lists the rejected rows, if there are any
 * @param newestEvent the greatest event time that is not after the period's end
 */
public record Version(
    ProcessTime processTime,
    int number,
    Kind kind,
    @Nullable Integer restores,
    List<Recipe> recipes,
    List<SourceFile> files,
    SortedMap<EventHour, Long> hours,
    long rejected,
    @Nullable String rejects,
    @Nullable Instant newestEvent) {

  /** What made a version. */
  public enum Kind {
    LOAD,
    STRAGGLER,
    REPROCESS,
    ROLLBACK,
    ADOPT
  }

  /**
   * A file of a version.
   *
   * @param inLanding whether a file of this name was ever taken from the landing folder
   * @param recipe a position in the version's recipes
   * @param records how many it holds, good or bad
   */
  public record SourceFile(
      String name, String sha256, long size, boolean inLanding, int recipe, long records) {}

  public long rows() {
    return hours.values().stream().mapToLong(Long::longValue).sum();
  }

  public long records() {
    return files.stream().mapToLong(SourceFile::records).sum();
  }

  /** Whether its files give all its rows. Those of an adopted period may not. */
  public boolean canBeRebuilt() {
    return records() == rows() + rejected;
  }

  public Recipe recipeOf(SourceFile file) {
    return recipes.get(file.recipe());
  }

  public Optional<SourceFile> file(String name) {
    return files.stream().filter(file -> file.name().equals(name)).findFirst();
  }

  boolean hasSameContents(Version other) {
    return files.equals(other.files) && recipes.equals(other.recipes) && hours.equals(other.hours);
  }
}
