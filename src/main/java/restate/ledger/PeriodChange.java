package restate.ledger;

import java.util.List;
import java.util.stream.Stream;
import restate.config.ReplaceMode;
import restate.model.Omittable;
import restate.model.ProcessTime;

/**
 * What one attempt does to one period.
 *
 * @param taken landing files that count as loaded from now on
 * @param forgotten landing names that count as new if they come again
 * @param opensRollback see {@link OpenRollbacks}; release 0.1.0 opened none
 */
public record PeriodChange(
    Version version,
    ReplaceMode replace,
    List<FileFingerprint> taken,
    List<String> forgotten,
    @Omittable boolean opensRollback) {

  public PeriodChange(
      Version version, ReplaceMode replace, List<FileFingerprint> taken, List<String> forgotten) {
    this(version, replace, taken, forgotten, version.kind() == Version.Kind.ROLLBACK);
  }

  /** Of the landing files that it takes, and of its version's files. */
  Stream<String> fileNames() {
    return Stream.concat(
        taken.stream().map(FileFingerprint::name),
        version.files().stream().map(Version.SourceFile::name));
  }

  public ProcessTime period() {
    return version.processTime();
  }
}
