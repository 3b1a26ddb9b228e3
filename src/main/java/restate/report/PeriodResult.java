package restate.report;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import restate.error.Refusal;
import restate.ledger.Duplicates;
import restate.ledger.Version;

/**
 * What a run did to one period.
 *
 * @param rows the number of rows that the period has now
 * @param dropped how many records {@code source.drop} left out
 * @param duplicates how many records {@code unique} left out
 * @param differing how many of the duplicates have other values than the first record of their key
 * @param deletes how many of the duplicates meet {@code delete-when}
 * @param expired the number of rows in its files that are before the retention cut-off, and so are
 *     not in the table
 * @param recovered whether this run finished a change that an earlier run began
 * @param reason why the period was refused
 */
public record PeriodResult(
    String processTime,
    Outcome outcome,
    long rows,
    long rejected,
    long dropped,
    long duplicates,
    long differing,
    long deletes,
    long erased,
    long expired,
    long rowsBefore,
    @Nullable Integer version,
    boolean recovered,
    List<FileResult> files,
    @Nullable String reason) {

  /** What became of the period. */
  public enum Outcome {
    LOADED,
    REPROCESSED,
    ROLLED_BACK,
    ADOPTED,
    /** Its duplicates have changed with another period. */
    RESTATED,
    ERASED,
    REFUSED
  }

  /** Where a file's bytes came from in this run. */
  public enum Source {
    LANDING,
    ARCHIVE,
    /** The file was named on the command line, or is in the {@code --from} folder. */
    GIVEN
  }

  /** One of the period's files, and where this run got it. */
  public record FileResult(String name, PeriodResult.Source source, String sha256, long records) {}

  public static PeriodResult of(
      Version version,
      long rows,
      long rowsBefore,
      boolean recovered,
      Function<String, PeriodResult.Source> origin) {
    Outcome outcome =
        switch (version.kind()) {
          case LOAD, STRAGGLER, GROWTH -> Outcome.LOADED;
          case REPROCESS -> Outcome.REPROCESSED;
          case ROLLBACK -> Outcome.ROLLED_BACK;
          case ADOPT -> Outcome.ADOPTED;
          case RESTATEMENT, CONCEALMENT -> Outcome.RESTATED;
          case ERASURE -> Outcome.ERASED;
        };
    Optional<Duplicates> duplicates = Optional.ofNullable(version.duplicates());
    return new PeriodResult(
        version.processTime().digits(),
        outcome,
        rows,
        version.rejected(),
        version.dropped(),
        version.duplicateCount(),
        duplicates.map(Duplicates::differing).orElse(0L),
        duplicates.map(Duplicates::deletes).orElse(0L),
        version.erasedCount(),
        version.rows() - rows,
        rowsBefore,
        version.number(),
        recovered,
        version.files().stream()
            .map(f -> new FileResult(f.name(), origin.apply(f.name()), f.sha256(), f.records()))
            .toList(),
        null);
  }

  static PeriodResult refused(String period, long rows, Refusal refusal) {
    return new PeriodResult(
        period,
        Outcome.REFUSED,
        rows,
        refusal.badRows(),
        0,
        0,
        0,
        0,
        0,
        0,
        rows,
        null,
        false,
        List.of(),
        refusal.getMessage());
  }

  PeriodResult withFileNames(UnaryOperator<String> shown) {
    List<FileResult> renamed =
        files.stream()
            .map(
                file ->
                    new FileResult(shown.apply(file.name), file.source, file.sha256, file.records))
            .toList();
    return new PeriodResult(
        processTime,
        outcome,
        rows,
        rejected,
        dropped,
        duplicates,
        differing,
        deletes,
        erased,
        expired,
        rowsBefore,
        version,
        recovered,
        renamed,
        reason);
  }

  boolean isRefusalOf(String period) {
    return outcome == Outcome.REFUSED && processTime.equals(period);
  }
}
