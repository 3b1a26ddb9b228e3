package restate.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.archive.PeriodRequest;
import restate.input.landing.LandingFile;
import restate.ledger.FileFingerprint;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.ProcessTime;
import restate.table.PeriodReplacement;

/** What a run did, refused and failed at. */
public final class RunReport {
  private static final Logger LOG = LoggerFactory.getLogger(RunReport.class);
  private static final int PROBLEMS_SHOWN = 10;

  private final boolean preview;
  private final SortedSet<EventHour> changedHours = new TreeSet<>();
  private final List<PeriodResult> periods = new ArrayList<>();
  private final SortedMap<ProcessTime, Failure> failures = new TreeMap<>();
  private final Map<String, Pending> pending = new TreeMap<>();
  private final List<FileFingerprint> skipped = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final List<String> sql = new ArrayList<>();
  private final List<RollupResult> rollups = new ArrayList<>();
  private List<ProcessTime> unfinished = List.of();
  private @Nullable Long number;
  private @Nullable Failure stop;

  private @Nullable DeltaResult delta;
  private @Nullable Detail detail;

  /** The result of a command that replaces no periods. Its fields join the report's in JSON. */
  public interface Detail {}

  /**
   * One firing of a rollup.
   *
   * @param run the partition of its panes, which is an earlier run's if that was interrupted
   * @param leftOut rows that this run found too late for a window
   */
  public record RollupResult(String name, long run, long panes, long leftOut) {}

  /**
   * What was done to the Delta copy, or would be.
   *
   * @param committed whether the run makes a version
   * @param periods those that it writes or withdraws
   * @param filesDeleted from the disk, since no retained version needs them
   * @param differences between the log and the files on disk
   */
  public record DeltaResult(
      long version,
      boolean committed,
      List<ProcessTime> periods,
      long filesAdded,
      long filesRemoved,
      long filesDeleted,
      List<Finding> differences) {
    /** A file, by its path below the Delta table. */
    public record Finding(String file, String fault) {}
  }

  /** A file that is left for a later run. */
  public record Pending(String file, String reason) {}

  /**
   * The report as {@code --json} prints it.
   *
   * @param run null if nothing was changed
   * @param unfinished periods that the next writing command has to finish
   * @param sql what a dry run would have sent
   */
  public record Summary(
      @Nullable Long run,
      boolean dryRun,
      List<EventHour> changedEventHours,
      List<PeriodResult> periods,
      List<Pending> pending,
      List<FileFingerprint> skipped,
      List<ProcessTime> unfinished,
      List<String> warnings,
      List<String> sql,
      List<RollupResult> rollups,
      @Nullable DeltaResult delta,
      @JsonUnwrapped @Nullable Detail detail) {}

  public RunReport(boolean preview) {
    this.preview = preview;
  }

  public Summary summary() {
    return new Summary(
        preview ? null : number,
        preview,
        List.copyOf(changedHours),
        periods.stream().sorted(Comparator.comparing(PeriodResult::processTime)).toList(),
        List.copyOf(pending.values()),
        List.copyOf(skipped),
        unfinished,
        List.copyOf(warnings),
        List.copyOf(sql),
        List.copyOf(rollups),
        delta,
        detail);
  }

  /** Everything that went wrong, under the code of the gravest. */
  public Optional<Failure> failure() {
    List<String> problems = new ArrayList<>();
    failures.forEach(
        (period, failure) -> problems.add("Period " + period + " failed. " + failure.getMessage()));
    periods.stream()
        .filter(result -> result.outcome() == PeriodResult.Outcome.REFUSED)
        .forEach(
            r ->
                problems.add(
                    "Period "
                        + r.processTime()
                        + " was refused and keeps what it had.\n"
                        + r.reason()));
    List<String> message = new ArrayList<>(problems.stream().limit(PROBLEMS_SHOWN).toList());
    if (problems.size() > PROBLEMS_SHOWN) {
      message.add(
          "And " + (problems.size() - PROBLEMS_SHOWN) + " more, which restate status lists.");
    }
    Optional<Failure> gravest =
        Optional.ofNullable(stop).or(() -> failures.values().stream().findFirst());
    if (stop != null) {
      message.add(stop.getMessage());
    }
    if (!message.isEmpty() && !unfinished.isEmpty()) {
      message.add(
          "Unfinished, and possibly short of rows until the next run: " + Wording.some(unfinished));
    }
    return message.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Failure(
                gravest.map(Failure::code).orElse(ErrorCode.INPUT_REFUSED),
                String.join("\n\n", message),
                gravest.orElse(null)));
  }

  public void warn(String warning) {
    if (warnings.add(warning)) {
      LOG.warn("{}", warning);
    }
  }

  public void pending(LandingFile file) {
    pending.put(
        file.name(),
        new Pending(file.name(), file.waitingFor().orElse("it changed while it was read")));
  }

  public void skipped(FileFingerprint file) {
    skipped.add(file);
  }

  public void planned(String statement) {
    sql.add(statement);
  }

  /** The period is text, since a file's name may give one that is no real time. */
  public void refused(String period, long rowsKept, Refusal refusal) {
    periods.add(PeriodResult.refused(period, rowsKept, refusal));
  }

  public void mirrored(DeltaResult result) {
    delta = result;
  }

  public void refreshed(RollupResult rollup) {
    rollups.add(rollup);
  }

  /** Whether nothing has gone wrong that would stop further work on Hive as well. */
  public boolean canGoOn() {
    return stop == null || stop.code().affectsOneStep();
  }

  public void detail(Detail result) {
    detail = result;
  }

  public void adopted(Version version, long rows, long rowsBefore) {
    periods.add(
        PeriodResult.of(version, rows, rowsBefore, false, file -> PeriodRequest.Origin.LANDING));
  }

  /** A version that an earlier run committed, and that this one answers for. */
  public void confirmed(Version version, long rows) {
    periods.add(PeriodResult.of(version, rows, rows, true, file -> PeriodRequest.Origin.ARCHIVE));
  }

  /** Something done that is no change to a period. */
  public void note(String text) {
    LOG.info("{}", text);
  }

  public boolean hasFailed(ProcessTime period) {
    return failures.containsKey(period);
  }

  /** Whether this run has refused the period or failed at it. */
  public boolean hasProblem(ProcessTime period) {
    return hasFailed(period) || periods.stream().anyMatch(result -> result.isRefusalOf(period));
  }

  public void replaced(PeriodReplacement done, boolean recovered) {
    ProcessTime period = done.order().period();
    failures.remove(period);
    if (!recovered) {
      periods.removeIf(result -> result.isRefusalOf(period));
    }
    Map<String, PeriodRequest.Origin> origins =
        done.order().inputs().stream()
            .collect(toMap(PeriodRequest.Input::name, PeriodRequest.Input::origin));
    long before = done.before().values().stream().mapToLong(Long::longValue).sum();
    periods.add(
        PeriodResult.of(
            done.change().version(),
            done.after().values().stream().mapToLong(Long::longValue).sum(),
            before,
            recovered,
            file -> requireNonNull(origins.get(file))));
    changedHours.addAll(done.changedHours());
  }

  public void failed(ProcessTime period, Failure failure) {
    failures.put(period, failure);
  }

  /** The first failure is the one that counts. */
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

  public void leftUnfinished(List<ProcessTime> periodsLeft) {
    unfinished = periodsLeft;
  }
}
