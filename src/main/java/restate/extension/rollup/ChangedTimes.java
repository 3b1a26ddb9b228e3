package restate.extension.rollup;

import com.google.common.collect.Comparators;
import com.google.common.collect.Lists;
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
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** The changes to the table that affect a rollup, since that rollup was last up to date. */
final class ChangedTimes {
  /**
   * Each span is a term in Hive's partition filter, and a few more hours cost less than many terms.
   */
  static final int MOST_SPANS = 24;

  private final Ledger ledger;
  private final RollupSettings rollup;
  private final Grain grain;
  private final List<Period> periods = new ArrayList<>();
  private final List<Spans> changed = new ArrayList<>();
  private final List<Spans> restated = new ArrayList<>();

  /** A period, which is {@code rewritten} if it has a new version since the last refresh. */
  private record Period(PeriodSummary summary, boolean rewritten, WindowSql.Cutoff cutoff) {}

  /**
   * Finds the changes since the last refresh. If there was none, every window counts as changed.
   */
  ChangedTimes(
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
      Optional<Instant> own = Optional.ofNullable(period.newestEvent());
      newest = later(newest, own);
      newestThen = later(newestThen, rewritten ? then.map(Version::newestEvent) : own);
    }
    if (since.isEmpty()) {
      changed.add(Spans.ALL);
      restated.add(Spans.ALL);
    }
  }

  /** Returns the event times at which rows may have been added, removed, admitted or left out. */
  Spans changed() {
    return kept(Spans.union(changed)).atMost(MOST_SPANS);
  }

  /** Returns the event times that a reprocess or a rollback has changed. */
  Spans restated() {
    return kept(Spans.union(restated)).atMost(MOST_SPANS);
  }

  /** Returns the input that selects the table's rows at these event times. */
  WindowSql.Input input(Spans times) {
    return input(times, Period::cutoff);
  }

  /** Returns the input that selects rows which may be too late, and have not been reported yet. */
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
    SortedMap<PeriodId, WindowSql.Cutoff> cutoffs = new TreeMap<>();
    for (Period period : periods) {
      WindowSql.Cutoff cutoff = cutoffOf.apply(period);
      if (later(cutoff.now(), cutoff.before())
          .filter(latest -> !rowsBefore(period.summary(), latest).within(read).isEmpty())
          .isPresent()) {
        cutoffs.put(period.summary().processTime(), cutoff);
      }
    }
    return new WindowSql.Input(read, loaded(), cutoffs, retainedFrom());
  }

  private Optional<PeriodRange> loaded() {
    List<PeriodId> all = Lists.transform(periods, period -> period.summary().processTime());
    return all.isEmpty()
        ? Optional.empty()
        : Optional.of(new PeriodRange(Collections.min(all), Collections.max(all)));
  }

  /**
   * Notes the times that the period's new versions changed, and returns the version that it had
   * after the given run.
   */
  private Optional<Version> noteVersions(PeriodId period, long run) {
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
    if (since.stream().anyMatch(ChangedTimes::restates)) {
      restated.add(times);
    }
    return then;
  }

  private static boolean restates(Version version) {
    return switch (version.kind()) {
      case LOAD, STRAGGLER, GROWTH -> !version.onlyAddsRows();
      case REPROCESS, ROLLBACK, RESTATEMENT, ERASURE, CONCEALMENT -> true;
      case ADOPT -> version.number() > 1;
    };
  }

  /**
   * Notes the times affected by a moved lateness cut-off. Only rows of a window that ends between
   * the old and the new cut-off change between late and on time.
   */
  private void noteMove(PeriodSummary period, Optional<Instant> now, Optional<Instant> before) {
    Spans times = rowsBefore(period, later(now, before).orElseThrow());
    if (now.isPresent() && before.isPresent()) {
      Instant earlier = Comparators.min(now.get(), before.get());
      times = times.from(earlier.minusSeconds(rollup.window().size()));
    }
    if (!times.isEmpty()) {
      Version current = ledger.period(period.processTime()).current().orElseThrow();
      changed.add(times.within(Spans.of(current.hours().keySet(), grain)));
    }
  }

  /** Returns where the period may have rows up to the given time, judging by its summary alone. */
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
