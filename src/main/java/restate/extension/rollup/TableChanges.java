package restate.extension.rollup;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.ProcessTime;

/**
 * What has happened to the table since a rollup was last level, as far as it concerns the rollup.
 */
final class TableChanges {
  /**
   * Each is a term in Hive's search for partitions, and a few more hours cost less than many terms.
   */
  static final int MOST_SPANS = 24;

  private final Ledger ledger;
  private final RollupSettings rollup;
  private final Grain grain;
  private final List<Period> periods = new ArrayList<>();
  private final List<Spans> changed = new ArrayList<>();
  private final List<Spans> restated = new ArrayList<>();

  /** One that is rewritten has new contents since. */
  private record Period(PeriodSummary summary, boolean rewritten, WindowSql.Cutoff cutoff) {}

  /** With no level to start from, every window counts as changed. */
  TableChanges(
      Ledger ledger, RollupSettings rollup, Duration delay, Optional<RollupState.Progress> since) {
    this.ledger = ledger;
    this.rollup = rollup;
    this.grain = ledger.grain();
    Optional<Instant> newest = Optional.empty();
    Optional<Instant> newestThen = Optional.empty();
    for (PeriodSummary period : ledger.summaries()) {
      boolean rewritten = since.filter(level -> period.run() <= level.run()).isEmpty();
      Optional<Version> then =
          rewritten
              ? since.flatMap(level -> noteVersions(period.processTime(), level.run()))
              : Optional.empty();
      Optional<Instant> now = cutoff(newest, delay);
      Optional<Instant> before =
          rewritten && then.isEmpty() ? now : cutoff(newestThen, since.orElseThrow().delay());
      periods.add(new Period(period, rewritten, new WindowSql.Cutoff(now, before)));
      if (!now.equals(before)) {
        noteMove(period, now, before);
      }
      newest = later(newest, Optional.ofNullable(period.newestEvent()));
      newestThen =
          later(
              newestThen,
              rewritten
                  ? then.map(Version::newestEvent)
                  : Optional.ofNullable(period.newestEvent()));
    }
    if (since.isEmpty()) {
      changed.add(Spans.ALL);
      restated.add(Spans.ALL);
    }
  }

  /** The event times at which rows may have come, gone, or been let in or left out. */
  Spans changed() {
    return kept(Spans.union(changed)).atMost(MOST_SPANS);
  }

  /** Those of them at which a reprocess or a rollback did it. */
  Spans restated() {
    return kept(Spans.union(restated)).atMost(MOST_SPANS);
  }

  /** The table's rows of these times. */
  WindowSql.Input input(Spans times) {
    return input(times, Period::cutoff);
  }

  /** The rows that may be too late and have not been reported so. */
  WindowSql.Input leftOut() {
    WindowSql.Cutoff none = new WindowSql.Cutoff(Optional.empty(), Optional.empty());
    return input(
        changed(),
        period ->
            period.rewritten()
                ? new WindowSql.Cutoff(period.cutoff().now(), Optional.empty())
                : period.cutoff().now().equals(period.cutoff().before()) ? none : period.cutoff());
  }

  Optional<Instant> retainedFrom() {
    return Optional.ofNullable(ledger.cutoffs().table()).map(EventHour::start);
  }

  private WindowSql.Input input(Spans times, Function<Period, WindowSql.Cutoff> cutoffOf) {
    Spans read = kept(times).whole(grain).atMost(MOST_SPANS);
    SortedMap<ProcessTime, WindowSql.Cutoff> cutoffs = new TreeMap<>();
    for (Period period : periods) {
      WindowSql.Cutoff cutoff = cutoffOf.apply(period);
      if (later(cutoff.now(), cutoff.before())
          .filter(latest -> !rowsBefore(period.summary(), latest).within(read).isEmpty())
          .isPresent()) {
        cutoffs.put(period.summary().processTime(), cutoff);
      }
    }
    return new WindowSql.Input(read, cutoffs, retainedFrom());
  }

  /** Answers the version that the period had after that run. */
  private Optional<Version> noteVersions(ProcessTime period, long run) {
    PeriodHistory history = ledger.period(period);
    List<Version> since =
        history.versions().stream()
            .filter(made -> made.run().number() > run)
            .map(PeriodHistory.Committed::version)
            .toList();
    Optional<Version> then = history.version(since.get(0).number() - 1);
    Spans times =
        Spans.union(
            Stream.concat(then.stream(), history.current().stream())
                .map(version -> Spans.of(version.hours().keySet(), grain))
                .toList());
    changed.add(times);
    if (since.stream().anyMatch(TableChanges::restates)) {
      restated.add(times);
    }
    return then;
  }

  private static boolean restates(Version version) {
    return switch (version.kind()) {
      case LOAD, STRAGGLER -> false;
      case REPROCESS, ROLLBACK -> true;
      case ADOPT -> version.number() > 1;
    };
  }

  /** Only rows of a window that ends between the two cut-offs have changed sides. */
  private void noteMove(PeriodSummary period, Optional<Instant> now, Optional<Instant> before) {
    Spans times = rowsBefore(period, later(now, before).orElseThrow());
    if (now.isPresent() && before.isPresent()) {
      times =
          times.from(
              Collections.min(List.of(now.get(), before.get()))
                  .minusSeconds(rollup.window().size()));
    }
    if (!times.isEmpty()) {
      changed.add(
          times.within(
              Spans.of(
                  ledger.period(period.processTime()).current().orElseThrow().hours().keySet(),
                  grain)));
    }
  }

  /** Where the period may have such rows, by its summary alone. */
  private static Spans rowsBefore(PeriodSummary period, Instant time) {
    EventHour oldest = period.oldestEventHour();
    return oldest == null ? Spans.NONE : Spans.through(oldest.start(), time);
  }

  private Spans kept(Spans times) {
    return retainedFrom().map(times::from).orElse(times).within(Spans.ALL);
  }

  private Optional<Instant> cutoff(Optional<Instant> newest, Duration delay) {
    return rollup
        .lateness()
        .flatMap(lateness -> newest.map(time -> time.minus(delay).minus(lateness)));
  }

  private static Optional<Instant> later(Optional<Instant> one, Optional<Instant> other) {
    return one.isEmpty() || other.filter(time -> time.isAfter(one.get())).isPresent() ? other : one;
  }
}
