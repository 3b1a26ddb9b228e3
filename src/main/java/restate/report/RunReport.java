package restate.report;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.FileFingerprint;
import restate.ledger.Version;
import restate.model.AddedColumn;
import restate.model.AddedColumns;
import restate.model.EventHour;
import restate.model.PeriodId;

/** What a run did, refused and failed at. */
public final class RunReport {
  private static final Logger LOG = LoggerFactory.getLogger(RunReport.class);
  private static final int PROBLEMS_SHOWN = 10;

  private final boolean dryRun;
  private final SortedSet<EventHour> changedHours = new TreeSet<>();
  private final List<PeriodResult> periods = new ArrayList<>();
  private UnaryOperator<String> fileNames = UnaryOperator.identity();
  private final SortedMap<PeriodId, Failure> failures = new TreeMap<>();
  private final Map<String, Pending> pending = new TreeMap<>();
  private final List<Skipped> skipped = new ArrayList<>();
  private final List<String> strays = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final List<String> sql = new ArrayList<>();
  private final Map<String, ReportSection> sections = new LinkedHashMap<>();
  private List<PeriodId> unfinished = List.of();
  private AddedColumns added = AddedColumns.NONE;
  private long truncatedTimes;
  private @Nullable Long number;
  private @Nullable Failure stop;

  private @Nullable Detail detail;

  /** The result of a command that replaces no periods. Its fields join the report's in JSON. */
  public interface Detail {}

  /** A pending file: one that is left for a later run. */
  public record Pending(String file, String reason) {}

  /**
   * A file that was set aside.
   *
   * @param modified its modification time, in epoch milliseconds
   */
  public record Skipped(String name, String sha256, long size, long modified) {}

  /**
   * The report as {@code --json} prints it.
   *
   * @param run the run number, or null if nothing was changed
   * @param changedEventHours the event hours whose rows changed, whose reports should run again
   * @param periods only the periods that the command acted on or refused
   * @param addedColumns the new columns, and those whose structs have gained fields
   * @param truncatedTimes how many times lost digits, because the table holds only microseconds
   * @param pending the files that are left for a later run, such as those still being written
   * @param skipped the files that {@code skip} excluded, or that were found to be copies
   * @param unfinished the periods that the next writing command has to finish
   * @param sql the statements that a dry run would have sent
   */
  public record Summary(
      @Nullable Long run,
      boolean dryRun,
      List<EventHour> changedEventHours,
      List<PeriodResult> periods,
      List<AddedColumn> addedColumns,
      long truncatedTimes,
      List<Pending> pending,
      List<Skipped> skipped,
      List<PeriodId> unfinished,
      List<String> warnings,
      List<String> sql,
      @JsonIgnore List<ReportSection> sections,
      @JsonUnwrapped @Nullable Detail detail)
      implements ReportSection.Holder {}

  public RunReport(boolean dryRun) {
    this.dryRun = dryRun;
  }

  public boolean isDryRun() {
    return dryRun;
  }

  public Summary summary() {
    return new Summary(
        dryRun ? null : number,
        dryRun,
        List.copyOf(changedHours),
        periods.stream()
            .sorted(Comparator.comparing(PeriodResult::processTime))
            .map(period -> period.withFileNames(fileNames))
            .toList(),
        added.all(),
        truncatedTimes,
        List.copyOf(pending.values()),
        List.copyOf(skipped),
        unfinished,
        List.copyOf(warnings),
        List.copyOf(sql),
        List.copyOf(sections.values()),
        detail);
  }

  /** Returns everything that went wrong as one failure, with the code of the most serious. */
  public Optional<Failure> failure() {
    List<String> problems = new ArrayList<>();
    failures.forEach(
        (period, failure) -> problems.add("Period " + period + " failed. " + failure.getMessage()));
    for (PeriodResult one : periods) {
      if (one.outcome() == PeriodResult.Outcome.REFUSED) {
        problems.add(
            "Period " + one.processTime() + " was refused and keeps what it had.\n" + one.reason());
      }
    }
    problems.addAll(strays);
    List<String> message = new ArrayList<>(problems.stream().limit(PROBLEMS_SHOWN).toList());
    if (problems.size() > PROBLEMS_SHOWN) {
      message.add(
          "And " + (problems.size() - PROBLEMS_SHOWN) + " more, which restate status lists.");
    }
    if (stop != null) {
      message.add(stop.getMessage());
    }
    if (message.isEmpty()) {
      return Optional.empty();
    }
    if (!unfinished.isEmpty()) {
      message.add(
          "Unfinished, and possibly short of rows until the next run: " + Wording.some(unfinished));
    }
    Failure gravest = stop != null ? stop : Iterables.getFirst(failures.values(), null);
    ErrorCode code = gravest == null ? ErrorCode.INPUT_REFUSED : gravest.code();
    return Optional.of(new Failure(code, String.join("\n\n", message), gravest));
  }

  public void warn(String warning) {
    if (warnings.add(warning)) {
      LOG.warn("{}", warning);
    }
  }

  public void pending(String file, String reason) {
    pending.put(file, new Pending(file, reason));
  }

  public void skipped(FileFingerprint file) {
    skipped.add(new Skipped(file.name(), file.sha256(), file.size(), file.modified()));
  }

  public void planned(String statement) {
    sql.add(statement);
  }

  /** Records a refusal. The period is a string, because a file name may give an invalid time. */
  public void refused(String period, long rowsKept, Refusal refusal) {
    periods.add(PeriodResult.refused(period, rowsKept, refusal));
  }

  /** Records the refusal of a file that belongs to no period. */
  public void refusedFile(String reason) {
    strays.add(reason);
  }

  /** Leaves out the statements of a dry run, for a command that shows something else. */
  public void clearPlan() {
    sql.clear();
  }

  /** Adds an extension's section, replacing any section with the same field. */
  public void put(ReportSection section) {
    sections.put(section.field(), section);
  }

  /** Returns false after a failure that would also stop any further work on Hive. */
  public boolean canGoOn() {
    return stop == null || stop.code().affectsOneStep();
  }

  public void detail(Detail result) {
    detail = result;
  }

  public void adopted(Version version, long rows, long rowsBefore) {
    periods.add(
        PeriodResult.of(version, rows, rowsBefore, false, file -> PeriodResult.Source.LANDING));
  }

  /** Records a version that an earlier run committed, and that this run reports as recovered. */
  public void confirmed(Version version, long rows) {
    periods.add(PeriodResult.of(version, rows, rows, true, file -> PeriodResult.Source.ARCHIVE));
  }

  /** Logs an action that does not change a period. */
  public void note(String text) {
    LOG.info("{}", text);
  }

  /** Sets how the periods' files are named, for a report that must not show all of a name. */
  public void showFileNamesAs(UnaryOperator<String> shown) {
    fileNames = shown;
  }

  public boolean hasFailed(PeriodId period) {
    return failures.containsKey(period);
  }

  /** Returns whether the period was refused or failed in this run. */
  public boolean hasProblem(PeriodId period) {
    return hasFailed(period)
        || periods.stream().anyMatch(result -> result.isRefusalOf(period.digits()));
  }

  /** Adds a committed period. Unless it is a recovery, it supersedes a refusal in this run. */
  public void replaced(PeriodResult result, List<EventHour> hours) {
    failures.remove(new PeriodId(result.processTime()));
    if (!result.recovered()
        && result.outcome() != PeriodResult.Outcome.RESTATED
        && result.outcome() != PeriodResult.Outcome.ERASED) {
      periods.removeIf(other -> other.isRefusalOf(result.processTime()));
    }
    periods.add(result);
    changedHours.addAll(hours);
  }

  public void added(AddedColumns columns) {
    added = added.plus(columns);
    note((dryRun ? "Would add to the table: " : "Added to the table: ") + columns + ".");
  }

  /** Counts times that lost digits on their way into the table. */
  public void truncatedTimes(long count) {
    truncatedTimes += count;
  }

  public void failed(PeriodId period, Failure failure) {
    failures.put(period, failure);
  }

  /** Records the failure that stopped the run. Later failures are at most warnings. */
  public void stopped(Failure failure) {
    if (stop == null) {
      stop = failure;
    } else if (failure.code().affectsOneStep() || stop.code() != failure.code()) {
      warn(failure.getMessage());
    }
  }

  public void numbered(long run) {
    number = run;
  }

  public void leftUnfinished(List<PeriodId> periodsLeft) {
    unfinished = periodsLeft;
  }
}
