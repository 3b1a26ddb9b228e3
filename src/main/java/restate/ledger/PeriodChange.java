package restate.ledger;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import restate.config.ReplaceMode;
import restate.model.Omittable;
import restate.model.PeriodId;

/**
 * What one attempt does to one period.
 *
 * @param taken the landing files that count as loaded from now on
 * @param forgotten the names of landing files that count as new if they appear again
 * @param affects the periods whose duplicates must be checked again once this is committed
 * @param opensRollback see {@link OpenRollbacks}; always false in entries of release 0.1.0
 */
public record PeriodChange(
    Version version,
    ReplaceMode replace,
    List<FileFingerprint> taken,
    List<String> forgotten,
    @Omittable boolean opensRollback,
    @Omittable List<PeriodId> affects) {
  public PeriodChange {
    affects = Objects.requireNonNullElse(affects, List.of());
  }

  public PeriodChange(
      Version version, ReplaceMode replace, List<FileFingerprint> taken, List<String> forgotten) {
    this(version, replace, taken, forgotten, version.kind() == Version.Kind.ROLLBACK, List.of());
  }

  public PeriodChange affecting(List<PeriodId> periods) {
    return new PeriodChange(version, replace, taken, forgotten, opensRollback, periods);
  }

  PeriodChange withFiles(List<Version.SourceFile> files) {
    return new PeriodChange(
        version.withFiles(files), replace, taken, forgotten, opensRollback, affects);
  }

  /** Returns the names of the landing files that it loads, and of its version's files. */
  Stream<String> fileNames() {
    return Stream.concat(
        taken.stream().map(FileFingerprint::name),
        version.files().stream().map(Version.SourceFile::name));
  }

  public PeriodId period() {
    return version.processTime();
  }
}
