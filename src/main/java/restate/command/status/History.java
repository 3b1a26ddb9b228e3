package restate.command.status;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RunHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.report.ReportSection;

/** The runs, oldest first, with the versions that each made. */
public record History(List<PastRun> runs) {
  /**
   * One run.
   *
   * @param interrupted the periods that it began to change and did not commit
   * @param sections what the extensions report about it
   */
  public record PastRun(
      long run,
      String command,
      Instant started,
      String by,
      @Nullable String reason,
      List<PastVersion> versions,
      List<PeriodId> interrupted,
      List<SkippedFile> skipped,
      List<String> upkeep,
      @JsonIgnore List<ReportSection> sections)
      implements ReportSection.Holder {}

  /** One version of a period. */
  public record PastVersion(
      PeriodId processTime,
      int version,
      Version.Kind kind,
      @Nullable Integer restores,
      boolean current,
      long rows,
      long rejected,
      long dropped,
      long duplicates,
      long erased,
      List<PastFile> files) {}

  /** One file of a version. */
  public record PastFile(String name, String sha256, long size, long records) {}

  /** A file that was skipped. */
  public record SkippedFile(String name, String sha256, String reason) {}

  /** Returns the history. With a range, it has only the runs that touched that range. */
  public static History of(Ledger ledger, Optional<PeriodRange> range) {
    Predicate<PeriodId> chosen = period -> PeriodRange.allows(range, period.digits());
    Map<PeriodId, Integer> current =
        ledger.summaries().stream()
            .collect(toMap(PeriodSummary::processTime, PeriodSummary::version));
    return new History(
        ledger.scans().runs(range).stream()
            .map(
                summary ->
                    new PastRun(
                        summary.run().number(),
                        summary.run().command(),
                        summary.run().started(),
                        summary.run().by(),
                        summary.run().reason(),
                        summary.versions().stream()
                            .filter(v -> chosen.test(v.processTime()))
                            .map(v -> describe(v, current))
                            .toList(),
                        summary.uncommitted().stream().filter(chosen).toList(),
                        summary.skips().stream()
                            .map(
                                s ->
                                    new SkippedFile(s.file().name(), s.file().sha256(), s.reason()))
                            .toList(),
                        List.copyOf(summary.otherWork()),
                        ledger.scans().historyFields().stream()
                            .map(field -> section(field, summary))
                            .toList()))
            .filter(
                run -> range.isEmpty() || !run.versions().isEmpty() || !run.interrupted().isEmpty())
            .toList());
  }

  private static PastVersion describe(Version version, Map<PeriodId, Integer> current) {
    return new PastVersion(
        version.processTime(),
        version.number(),
        version.kind(),
        version.restores(),
        Objects.equals(current.get(version.processTime()), version.number()),
        version.rows(),
        version.rejected(),
        version.dropped(),
        version.duplicateCount(),
        version.erasedCount(),
        version.files().stream()
            .map(f -> new PastFile(f.name(), f.sha256(), f.size(), f.records()))
            .toList());
  }

  private static ReportSection section(String field, RunHistory.RunSummary run) {
    return Optional.ofNullable(run.annotations().get(field))
        .map(found -> new ReportSection(field, found.value(), List.of(found.line())))
        .orElse(ReportSection.absent(field));
  }
}
