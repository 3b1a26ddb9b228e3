package restate.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.model.Dialect;
import restate.model.EventHour;
import restate.model.Omittable;
import restate.model.ProcessTime;
import restate.model.ReadSpec;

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
    @JsonProperty("recipes") List<ReadSpec> readSpecs,
    List<SourceFile> files,
    SortedMap<EventHour, Long> hours,
    long rejected,
    @Nullable String rejects,
    @Nullable Instant newestEvent) {

  /** The kind of change that created a version. */
  public enum Kind {
    LOAD,
    STRAGGLER,
    REPROCESS,
    ROLLBACK,
    ADOPT
  }

  /**
   * One file of a version.
   *
   * @param inLanding whether a file of this name was ever loaded from the landing folder
   * @param readSpec the index of the file's read spec in the version's list
   * @param records the number of records in the file, including rejects
   * @param dialect how the file was read; null if release 0.1.0 read it, or it could not be read
   */
  public record SourceFile(
      String name,
      String sha256,
      long size,
      boolean inLanding,
      @JsonProperty("recipe") int readSpec,
      long records,
      @Omittable @Nullable Dialect dialect) {
    public boolean hasSameBytes(SourceFile other) {
      return name.equals(other.name) && sha256.equals(other.sha256);
    }
  }

  public long rows() {
    return hours.values().stream().mapToLong(Long::longValue).sum();
  }

  public long records() {
    return files.stream().mapToLong(SourceFile::records).sum();
  }

  /** Returns whether its files account for all its rows, which an adopted period's may not. */
  public boolean canBeRebuilt() {
    return records() == rows() + rejected;
  }

  /** Returns whether release 0.1.0 created this version, as far as its files show. */
  public boolean isOfFirstRelease() {
    return files.stream().anyMatch(file -> file.dialect() == null);
  }

  public ReadSpec readSpecOf(SourceFile file) {
    return readSpecs.get(file.readSpec());
  }

  public Optional<SourceFile> file(String name) {
    return files.stream().filter(file -> file.name().equals(name)).findFirst();
  }

  boolean hasSameContents(Version other) {
    return hours.equals(other.hours)
        && files.size() == other.files.size()
        && IntStream.range(0, files.size()).allMatch(at -> readsAlike(at, other));
  }

  private boolean readsAlike(int at, Version other) {
    SourceFile own = files.get(at);
    SourceFile theirs = other.files.get(at);
    return own.hasSameBytes(theirs)
        && readSpecOf(own).equals(other.readSpecOf(theirs))
        && (own.dialect() == null
            || theirs.dialect() == null
            || !own.dialect().contradicts(theirs.dialect()));
  }
}
