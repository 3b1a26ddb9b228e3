package restate.command.status;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.extension.Reporter;
import restate.ledger.PeriodSummary;
import restate.ledger.RetentionCutoffs;
import restate.model.Durations;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.report.ReportSection;
import restate.table.EngineSnippet;

/**
 * The state of the table, as {@code status} reports it.
 *
 * @param gaps periods missing between two loaded ones; at most the newest 10,000
 * @param gapRanges all the gaps, as ranges
 * @param unfinished the periods that are being changed, or whose change was interrupted
 * @param files landing files that are neither loaded nor skipped
 * @param missingSenders the senders whose rows are missing from recent periods, largest first
 * @param ageSeconds the time since the newest period ended, ignoring any period in the future
 * @param stale how many periods were last read with other settings
 * @param floors the retention cut-offs
 * @param unfinishedUpkeep any unfinished expiry, compaction, erasure or {@code adopt --from-table}
 * @param smallFiles null unless small files slow queries
 * @param hiddenFolder whether release 0.2.0 has left partitions outside their usual folders, until
 *     {@code compact --all} moves them
 * @param openWith how other engines open the table; empty but for a loaded Iceberg table
 * @param next the commands to run next, most urgent first
 */
public record Status(
    TableName table,
    long rows,
    List<PeriodSummary> periods,
    List<PeriodId> gaps,
    List<Gap> gapRanges,
    List<PeriodId> unfinished,
    List<FileStatus> files,
    List<MissingSender> missingSenders,
    @Nullable Long ageSeconds,
    long dropped,
    long duplicates,
    long stale,
    long expired,
    RetentionCutoffs floors,
    List<String> unfinishedUpkeep,
    @Nullable SmallFiles smallFiles,
    boolean hiddenFolder,
    List<EngineSnippet> openWith,
    @JsonIgnore List<Reporter.Status> parts,
    List<String> next)
    implements ReportSection.Holder {

  @Override
  public List<ReportSection> sections() {
    return parts.stream().map(Reporter.Status::section).toList();
  }

  /** A range of consecutive missing periods. */
  public record Gap(PeriodId first, PeriodId last, long periods) {
    @Override
    public String toString() {
      return periods == 1
          ? first.digits()
          : first + ".." + last + " (" + Wording.count(periods, "period") + ")";
    }
  }

  /** Why a file is not in the table. */
  public enum State {
    NEW,
    PENDING,
    CHANGED,
    REFUSED,
    /** Its name gives no period, and it holds no rows. */
    UNMATCHED
  }

  /** A landing file that is not in the table. */
  public record FileStatus(
      String file, @Nullable String processTime, State state, @Nullable String reason) {}

  /** Returns a failure if no period has ended within the given time. */
  public Optional<Failure> olderThan(Duration maxAge) {
    if (ageSeconds != null && ageSeconds <= maxAge.toSeconds()) {
      return Optional.empty();
    }
    return Optional.of(
        new Failure(
            ErrorCode.FEED_STALE,
            (periods.isEmpty()
                    ? "Nothing has been loaded"
                    : "The newest period ended more than " + Durations.format(maxAge) + " ago")
                + ". Check that files are landing and that load is being run."));
  }
}
