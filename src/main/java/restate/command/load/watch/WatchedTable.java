package restate.command.load.watch;

import static com.google.common.collect.Comparators.min;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.command.load.Round;
import restate.config.YamlFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.extension.TableContext;
import restate.report.PeriodResult;
import restate.report.RunReport;

/** Decides when one table is looked at, and when it is loaded. Times are the watcher's uptime. */
final class WatchedTable {
  /** A load does what time alone has made due, such as metrics and abandoned files. */
  private static final Duration IDLE_LOAD = Duration.ofMinutes(5);

  /** Time, or a later period, may have mended a refusal. */
  private static final Duration REFUSAL_LIFE = Duration.ofHours(1);

  private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  private static final Duration LAST_RETRY = Duration.ofMinutes(1);

  /** A run that waits for the lock tries it more often than this. */
  private static final Duration REST = Duration.ofMillis(300);

  private final String file;
  private final Configurations configurations;
  private final Stopwatch uptime;
  private final ListingPace pace;
  private final Map<String, Refusal> refusals = new HashMap<>();
  private Map<Path, Object> configuration = Map.of();
  private @Nullable Arrivals arrivals;
  private @Nullable RunReport report;
  private Duration restUntil = Duration.ZERO;
  private Duration loadDue = Duration.ZERO;
  private Duration refusalsEnd = Duration.ZERO;
  private Duration backOff = FIRST_RETRY;

  WatchedTable(String file, Configurations configurations, Stopwatch uptime) {
    this.file = file;
    this.configurations = configurations;
    this.uptime = uptime;
    this.pace = new ListingPace(uptime);
  }

  /**
   * Starts afresh if the file or one that it extends has changed, once whoever writes it has had
   * time to finish.
   */
  void checkConfiguration() {
    if (configuration.isEmpty() || !marksOf(configuration.keySet()).equals(configuration)) {
      boolean isStart = configuration.isEmpty() && !hasCome(Round.QUIET);
      restUntil = isStart ? Duration.ZERO : after(Round.QUIET);
      configuration = marksOf(YamlFiles.chainOf(configurations.path(file)));
      arrivals = null;
      loadDue = Duration.ZERO;
      backOff = FIRST_RETRY;
    }
  }

  private static Map<Path, Object> marksOf(Iterable<Path> files) {
    return Maps.toMap(files, WatchedTable::markOf);
  }

  private static Object markOf(Path file) {
    try {
      return Files.readAttributes(file, "unix:size,ctime,ino");
    } catch (IOException e) {
      // Either the table needs no file, or the load will say what is wrong.
      return "missing";
    }
  }

  Set<Path> folders() {
    return arrivals == null ? Set.of() : arrivals.folders();
  }

  void notice(Set<Path> changedFolders) {
    if (!Collections.disjoint(folders(), changedFolders)) {
      pace.hurry();
    }
  }

  boolean isDue() {
    return hasCome(restUntil) && (hasCome(loadDue) || (arrivals != null && pace.isDue()));
  }

  /** Looks, and loads if there is a reason to. Returns whether {@link #folders} has changed. */
  boolean takeTurn(int tables) {
    Set<Path> before = folders();
    Arrivals known = arrivals;
    if (known != null) {
      configurations.withTable(file, () -> look(known, tables)).ifPresent(this::lookFailed);
    }
    if (hasCome(loadDue)) {
      checkConfiguration();
      if (hasCome(restUntil)) {
        report = null;
        Optional<Failure> failure = configurations.withTable(file, this::load);
        configurations.ended(file, Optional.ofNullable(report), failure);
        scheduleAfter(failure);
      }
    }
    return !folders().equals(before);
  }

  private Optional<Failure> look(Arrivals known, int tables) {
    Arrivals.Change change = pace.time(known::look, tables);
    if (change.inPending()) {
      pace.pendingChanged();
    }
    if (known.hasPending()) {
      pace.followPending();
    }
    change.periods().forEach(period -> refusals.remove(period.digits()));
    if (change.byOtherRun()) {
      refusals.clear();
    }
    if (change.needsLoad()) {
      loadDue = Duration.ZERO;
    }
    return Optional.empty();
  }

  /** The load meets the same failure, and reports it. */
  private void lookFailed(Failure failure) {
    LoggerFactory.getLogger(WatchedTable.class).debug("Cannot look for new files", failure);
    arrivals = null;
    loadDue = Duration.ZERO;
  }

  private Optional<Failure> load() {
    Arrivals known = arrivals;
    // If anything below fails, only the back-off brings the next turn.
    arrivals = null;
    TableContext table = configurations.read();
    if (known == null || hasCome(refusalsEnd)) {
      refusals.clear();
      refusalsEnd = after(REFUSAL_LIFE);
    }
    Optional<Arrivals> looking = known == null ? firstLook(table) : Optional.of(known);
    RunReport done =
        configurations.load(table, new Round(Map.copyOf(refusals), configurations::isStopping));
    report = done;
    RunReport.Summary summary = done.summary();
    for (PeriodResult period : summary.periods()) {
      if (period.outcome() == PeriodResult.Outcome.REFUSED) {
        refusals.put(
            period.processTime(), new Refusal(String.valueOf(period.reason()), period.rejected()));
      }
    }
    // While the table is out of reach, each new file would hold up the other tables for nothing.
    if (done.failure().filter(failure -> failure.code().isTableUnreachable()).isEmpty()) {
      looking.ifPresent(one -> resume(one, summary));
    }
    return done.failure();
  }

  /** Notes what is there before the load, so that whatever comes during it counts as a change. */
  private Optional<Arrivals> firstLook(TableContext table) {
    try {
      Arrivals made = new Arrivals(table);
      made.look();
      pace.hurry();
      return Optional.of(made);
    } catch (Failure e) {
      lookFailed(e);
      return Optional.empty();
    }
  }

  private void resume(Arrivals known, RunReport.Summary summary) {
    try {
      known.afterLoad(summary);
      arrivals = known;
    } catch (Failure e) {
      lookFailed(e);
    }
  }

  private void scheduleAfter(Optional<Failure> failure) {
    Optional<ErrorCode> fault =
        failure.map(Failure::code).filter(code -> code != ErrorCode.INPUT_REFUSED);
    restUntil = after(REST);
    if (fault.equals(Optional.of(ErrorCode.LOCKED))) {
      refusals.clear();
      loadDue = after(FIRST_RETRY);
    } else if (fault.isPresent() || arrivals == null) {
      loadDue = after(backOff);
      backOff = min(backOff.multipliedBy(2), LAST_RETRY);
    } else {
      loadDue = after(IDLE_LOAD);
      backOff = FIRST_RETRY;
    }
  }

  private Duration after(Duration length) {
    return uptime.elapsed().plus(length);
  }

  private boolean hasCome(Duration time) {
    return uptime.elapsed().compareTo(time) >= 0;
  }
}
