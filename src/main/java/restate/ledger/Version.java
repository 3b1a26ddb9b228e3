package restate.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.model.Dialect;
import restate.model.EventHour;
import restate.model.Omittable;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.UniqueKey;

/**
 * One set of files for a period, and the rows that they gave.
 *
 * @param restores for a rollback, the version that it put back
 * @param hours rows per event hour
 * @param rejects the checksum of the file that lists the rejected rows, if there are any
 * @param duplicates null if the version was loaded without {@code unique}
 * @param nulls the number of nulls in each column that has any, or null if they were not counted.
 *     Those of an unstored column include the duplicates'.
 * @param newestEvent the greatest event time that is not after the period's end
 */
public record Version(
    PeriodId processTime,
    int number,
    Kind kind,
    @Nullable Integer restores,
    @JsonProperty("recipes") List<ReadSpec> readSpecs,
    List<SourceFile> files,
    SortedMap<EventHour, Long> hours,
    long rejected,
    @Nullable String rejects,
    @Nullable Instant newestEvent,
    @Omittable long dropped,
    @Omittable @Nullable Duplicates duplicates,
    @Omittable @Nullable Map<String, Long> nulls) {

  /** The name of the file that holds rows which were recovered from the table. */
  public static final String RECOVERED_ROWS = "_recovered.jsonl";

  /** The kind of change that created a version. */
  public enum Kind {
    LOAD,
    STRAGGLER,
    /** A loaded file has grown, so its last record may have been only a part of one. */
    GROWTH,
    REPROCESS,
    ROLLBACK,
    ADOPT,
    /** The same files again, because a change to another period has changed the duplicates. */
    RESTATEMENT,

    /** The same records again, without those that have been erased. */
    ERASURE,

    /** The same rows again, without the clear values of what is now masked or ignored. */
    CONCEALMENT;

    /** Returns true if the version is the one before it, less what must not be kept. */
    public boolean isCleaning() {
      return this == ERASURE || this == CONCEALMENT;
    }

    /** Returns true if a load has added records to a period that was loaded before. */
    public boolean isAddition() {
      return this == STRAGGLER || this == GROWTH;
    }

    /** Returns true if nobody chose this version's files, so that a rollback looks past it. */
    public boolean isConsequence() {
      return this == RESTATEMENT || isCleaning();
    }
  }

  /**
   * One file of a version.
   *
   * @param inLanding whether a file of this name was ever loaded from the landing folder
   * @param readSpec the index of the file's read spec in the version's list
   * @param records the number of records in the file, including rejects and erased ones
   * @param dialect how the file was read; null if release 0.1.0 read it, or it could not be read
   * @param erased how many of its records had been erased. The checksum and the size stay those of
   *     the file as it was delivered.
   * @param origin set if the archive knows the file by another checksum than it first had
   */
  public record SourceFile(
      String name,
      String sha256,
      long size,
      boolean inLanding,
      @JsonProperty("recipe") int readSpec,
      long records,
      @Omittable @Nullable Dialect dialect,
      @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) long erased,
      @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable FileOrigin origin) {

    public boolean hasSameBytes(SourceFile other) {
      return name.equals(other.name)
          && (sha256.equals(other.sha256) || firstChecksum().equals(other.firstChecksum()));
    }

    /** Returns the checksum with which the file was delivered. */
    public String firstChecksum() {
      return origin == null ? sha256 : origin.checksum();
    }
  }

  /** Returns the same contents at another place in the period's history. */
  public Version as(int otherNumber, Kind otherKind) {
    return copy(otherNumber, otherKind, readSpecs, files);
  }

  public Version withReadSpecs(List<ReadSpec> others) {
    return copy(number, kind, others, files);
  }

  Version withFiles(List<SourceFile> others) {
    return copy(number, kind, readSpecs, others);
  }

  private Version copy(
      int newNumber, Kind newKind, List<ReadSpec> newReadSpecs, List<SourceFile> newFiles) {
    return new Version(
        processTime,
        newNumber,
        newKind,
        restores,
        newReadSpecs,
        newFiles,
        hours,
        rejected,
        rejects,
        newestEvent,
        dropped,
        duplicates,
        nulls);
  }

  public long rows() {
    return hours.values().stream().mapToLong(Long::longValue).sum();
  }

  public long records() {
    return files.stream().mapToLong(SourceFile::records).sum();
  }

  /** Returns whether its files account for all its rows, which an adopted period's may not. */
  public boolean canBeRebuilt() {
    return records() == rows() + recordsLeftOut();
  }

  /** Returns how many of its records were rejected, dropped, duplicates or erased. */
  public long recordsLeftOut() {
    return rejected + dropped + duplicateCount() + erasedCount();
  }

  public long erasedCount() {
    return files.stream().mapToLong(SourceFile::erased).sum();
  }

  public long duplicateCount() {
    return duplicates == null ? 0 : duplicates.count();
  }

  public Optional<UniqueKey> uniqueKey() {
    return Optional.ofNullable(duplicates).map(Duplicates::rule);
  }

  /** Returns the rows and the duplicates in each event hour, which no other period affects. */
  public SortedMap<EventHour, Long> hoursWithDuplicates() {
    SortedMap<EventHour, Long> all = new TreeMap<>(hours);
    if (duplicates != null) {
      duplicates.hours().forEach((hour, count) -> all.merge(hour, count, Long::sum));
    }
    return all;
  }

  public boolean keepsLast() {
    return duplicates != null && duplicates.rule().keepsLast();
  }

  /**
   * Returns the counts by which the feed is judged. They include the records that {@code keep:
   * last} left out, since those came in good order, and a later period may make more of them.
   */
  public SortedMap<EventHour, Long> arrivals() {
    return keepsLast() ? hoursWithDuplicates() : hours;
  }

  /** Returns the sum of the {@link #arrivals}. */
  public long arrivalCount() {
    return rows() + (keepsLast() ? duplicateCount() : 0);
  }

  /** Returns true if the two would leave the same records out of the same files. */
  public boolean hasSameDuplicates(Version other) {
    return Duplicates.areAlike(duplicates, other.duplicates);
  }

  /**
   * Returns true if it has every row of the version before it. A new record may displace an old.
   */
  public boolean onlyAddsRows() {
    return kind == Kind.LOAD || (kind == Kind.STRAGGLER && duplicateCount() == 0);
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

  public boolean hasSameContents(Version other) {
    return hoursWithDuplicates().equals(other.hoursWithDuplicates())
        && uniqueKey().equals(other.uniqueKey())
        && files.size() == other.files.size()
        && IntStream.range(0, files.size()).allMatch(at -> readsAlike(at, other));
  }

  private boolean readsAlike(int at, Version other) {
    SourceFile own = files.get(at);
    SourceFile theirs = other.files.get(at);
    return own.hasSameBytes(theirs)
        && readSpecOf(own).readsLike(other.readSpecOf(theirs))
        && (own.dialect() == null
            || theirs.dialect() == null
            || !own.dialect().contradicts(theirs.dialect()));
  }

  /** Returns true if release 0.2.0 would overlook a setting, and so replay it to other rows. */
  boolean needsNewFormat() {
    return keepsLast()
        || readSpecs.stream().anyMatch(ReadSpec::needsNewFormat)
        || files.stream()
            .anyMatch(file -> file.dialect() != null && file.dialect().needsNewFormat());
  }
}
