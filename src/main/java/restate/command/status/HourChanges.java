package restate.command.status;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.Sets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.commit.lock.TableLock;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.ledger.RunStamp;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodId;

/** Which runs have changed the rows of which event hours, from the ledger alone. */
public final class HourChanges {
  private HourChanges() {}

  /**
   * The result of {@code changes}.
   *
   * @param run the last run whose changes are all included, to be passed next time
   */
  public record Changes(long run, List<ChangedHour> eventHours) {}

  /** An event hour, with its rows after the given run and now. */
  public record ChangedHour(
      EventHour eventHour, long rowsBefore, long rows, SortedSet<Long> runs) {}

  /** The result of {@code history --event-time}. */
  public record HourHistory(EventHour eventHour, long rows, List<HourRun> runs) {}

  /** A run that changed the hour. If it finished another's change, that one says who and why. */
  public record HourRun(
      long run,
      String command,
      Instant started,
      String by,
      @Nullable String reason,
      long rowsBefore,
      long rows,
      List<HourPeriod> periods) {}

  /** What one new version of a period did to the hour. */
  public record HourPeriod(
      PeriodId processTime, int version, Version.Kind kind, long rowsBefore, long rows) {}

  private record Step(PeriodHistory.Committed made, Optional<Version> previous) {
    long run() {
      return made.run().number();
    }

    HourPeriod in(EventHour hour) {
      Version next = made.version();
      return new HourPeriod(
          next.processTime(), next.number(), next.kind(), rowsBefore(hour), rows(hour));
    }

    long growth(EventHour hour) {
      return rows(hour) - rowsBefore(hour);
    }

    long rowsBefore(EventHour hour) {
      return previous.map(old -> old.hours().getOrDefault(hour, 0L)).orElse(0L);
    }

    long rows(EventHour hour) {
      return made.version().hours().getOrDefault(hour, 0L);
    }

    /** The ledger has counts and no rows, so a correction may change any hour of its period. */
    Set<EventHour> changedHours() {
      Version next = made.version();
      boolean sameRecords = previous.filter(next::hasSameContents).isPresent();
      if (sameRecords && next.hasSameDuplicates(previous.orElseThrow())) {
        return Set.of();
      }
      List<Version> both = Stream.concat(previous.stream(), Stream.of(next)).toList();
      Set<EventHour> withDuplicates =
          both.stream()
              .flatMap(one -> Stream.ofNullable(one.duplicates()))
              .flatMap(found -> found.hours().keySet().stream())
              .collect(toSet());
      boolean keepsRecords = sameRecords || next.kind() == Version.Kind.STRAGGLER;
      return both.stream()
          .flatMap(version -> version.hours().keySet().stream())
          .filter(hour -> growth(hour) != 0 || !keepsRecords || withDuplicates.contains(hour))
          .collect(toSet());
    }
  }

  /**
   * Lists the hours that later runs changed. Expiry is no change, and expired hours are left out.
   */
  public static Changes since(TableContext context, long run) {
    boolean busy = TableLock.seemsHeld(context.folders().state(), context.platform());
    Ledger ledger = context.ledgers().open();
    // A run that is still at work may commit more under its number.
    busy |= TableLock.seemsHeld(context.folders().state(), context.platform());
    if (run < 0 || run > ledger.lastRun()) {
      throw new Failure(
          ErrorCode.USAGE,
          "There is no run "
              + run
              + ": the last is "
              + ledger.lastRun()
              + ". To list every hour, pass --since-run 0.");
    }
    SortedMap<EventHour, SortedSet<Long>> runs = new TreeMap<>();
    Map<EventHour, Long> growth = new HashMap<>();
    Stream<Step> later =
        steps(ledger, period -> period.run() > run).filter(step -> step.run() > run);
    for (Step step : later.toList()) {
      for (EventHour hour : Sets.filter(step.changedHours(), ledger.cutoffs()::keeps)) {
        runs.computeIfAbsent(hour, any -> new TreeSet<>()).add(step.run());
        growth.merge(hour, step.growth(hour), Long::sum);
      }
    }
    Map<EventHour, Long> rows = new HashMap<>();
    ledger.summaries().stream()
        .filter(period -> !runs.isEmpty() && period.mayHaveRows(runs.firstKey(), runs.lastKey()))
        .map(period -> ledger.period(period.processTime()).current().orElseThrow())
        .map(Version::hours)
        .forEach(counts -> counts.forEach((hour, count) -> rows.merge(hour, count, Long::sum)));
    List<ChangedHour> hours = new ArrayList<>();
    runs.forEach(
        (hour, numbers) -> {
          long now = rows.getOrDefault(hour, 0L);
          hours.add(new ChangedHour(hour, now - growth.getOrDefault(hour, 0L), now, numbers));
        });
    return new Changes(Math.max(run, ledger.lastRun() - (busy ? 1 : 0)), hours);
  }

  public static HourHistory of(Ledger ledger, EventHour hour) {
    Optional<RunStamp> expiry =
        ledger.cutoffs().keeps(hour)
            ? Optional.empty()
            : ledger
                .scans()
                .readAll(Entry.ExpiryIntent.class)
                .filter(intent -> !intent.floors().keeps(hour))
                .map(Entry.ExpiryIntent::run)
                .findFirst();
    long end = expiry.map(RunStamp::number).orElse(Long.MAX_VALUE);
    ListMultimap<List<Object>, Step> byRequest =
        MultimapBuilder.linkedHashKeys().arrayListValues().build();
    steps(ledger, one -> one.version() > 1 || one.expired() > 0 || one.mayHaveRows(hour, hour))
        .filter(step -> step.run() < end && step.changedHours().contains(hour))
        .sorted(Comparator.comparingLong(Step::run))
        .forEach(step -> byRequest.put(List.of(step.run(), step.made().begunBy()), step));
    List<HourRun> runs = new ArrayList<>();
    long rows = 0;
    for (Collection<Step> steps : byRequest.asMap().values()) {
      long before = rows;
      rows += steps.stream().mapToLong(step -> step.growth(hour)).sum();
      Step first = steps.iterator().next();
      List<HourPeriod> periods = steps.stream().map(step -> step.in(hour)).toList();
      runs.add(hourRun(first.run(), first.made().begunBy(), before, rows, periods));
    }
    if (expiry.isPresent() && rows > 0) {
      runs.add(hourRun(expiry.get().number(), expiry.get(), rows, 0, List.of()));
    }
    return new HourHistory(hour, expiry.isPresent() ? 0 : rows, runs);
  }

  private static HourRun hourRun(
      long number, RunStamp asked, long before, long rows, List<HourPeriod> periods) {
    return new HourRun(
        number,
        asked.command(),
        asked.started(),
        asked.by(),
        asked.reason(),
        before,
        rows,
        periods);
  }

  private static Stream<Step> steps(Ledger ledger, Predicate<PeriodSummary> which) {
    return ledger.summaries().stream()
        .filter(which)
        .map(period -> ledger.period(period.processTime()))
        .flatMap(HourChanges::steps);
  }

  private static Stream<Step> steps(PeriodHistory history) {
    return history.versions().stream()
        .map(made -> new Step(made, history.version(made.version().number() - 1)));
  }
}
