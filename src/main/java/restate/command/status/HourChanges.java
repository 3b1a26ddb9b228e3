package restate.command.status;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.commit.lock.TableLock;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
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
      if (sameRecords && Objects.equals(previous.orElseThrow().duplicates(), next.duplicates())) {
        return Set.of();
      }
      Predicate<EventHour> hasDuplicates =
          hour ->
              Stream.concat(previous.stream(), Stream.of(next))
                  .anyMatch(
                      one ->
                          one.duplicates() != null && one.duplicates().hours().containsKey(hour));
      boolean keepsRecords = sameRecords || next.kind() == Version.Kind.STRAGGLER;
      return Stream.concat(previous.stream(), Stream.of(next))
          .flatMap(version -> version.hours().keySet().stream())
          .filter(
              hour -> rows(hour) != rowsBefore(hour) || !keepsRecords || hasDuplicates.test(hour))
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
    ledger.summaries().stream()
        .filter(period -> period.run() > run)
        .flatMap(period -> steps(ledger, period.processTime()))
        .filter(step -> step.made().run().number() > run)
        .forEach(
            step ->
                step.changedHours().stream()
                    .filter(ledger.cutoffs()::keeps)
                    .forEach(
                        hour -> {
                          runs.computeIfAbsent(hour, any -> new TreeSet<>())
                              .add(step.made().run().number());
                          growth.merge(hour, step.rows(hour) - step.rowsBefore(hour), Long::sum);
                        }));
    Map<EventHour, Long> rows = new HashMap<>();
    ledger.summaries().stream()
        .filter(period -> !runs.isEmpty() && period.mayHaveRows(runs.firstKey(), runs.lastKey()))
        .forEach(
            period ->
                ledger
                    .period(period.processTime())
                    .current()
                    .orElseThrow()
                    .hours()
                    .forEach((hour, count) -> rows.merge(hour, count, Long::sum)));
    return new Changes(
        Math.max(run, ledger.lastRun() - (busy ? 1 : 0)),
        runs.entrySet().stream()
            .map(
                hour -> {
                  long now = rows.getOrDefault(hour.getKey(), 0L);
                  return new ChangedHour(
                      hour.getKey(),
                      now - growth.getOrDefault(hour.getKey(), 0L),
                      now,
                      hour.getValue());
                })
            .toList());
  }

  public static HourHistory of(Ledger ledger, EventHour hour) {
    SortedMap<Long, List<Step>> byRun =
        ledger.summaries().stream()
            .filter(
                period ->
                    period.version() > 1 || period.expired() > 0 || period.mayHaveRows(hour, hour))
            .flatMap(period -> steps(ledger, period.processTime()))
            .filter(step -> step.changedHours().contains(hour))
            .collect(
                groupingBy(step -> step.made().run().number(), TreeMap::new, Collectors.toList()));
    Optional<RunStamp> expiry =
        ledger.cutoffs().keeps(hour)
            ? Optional.empty()
            : ledger
                .scans()
                .readAll(Entry.ExpiryIntent.class)
                .filter(intent -> !intent.floors().keeps(hour))
                .map(Entry.ExpiryIntent::run)
                .findFirst();
    List<HourRun> runs = new ArrayList<>();
    long rows = 0;
    for (List<Step> steps :
        byRun.headMap(expiry.map(RunStamp::number).orElse(Long.MAX_VALUE)).values()) {
      for (List<Step> asked :
          steps.stream()
              .collect(
                  groupingBy(
                      step -> step.made().begunBy(), LinkedHashMap::new, Collectors.toList()))
              .values()) {
        long before = rows;
        rows += asked.stream().mapToLong(step -> step.rows(hour) - step.rowsBefore(hour)).sum();
        List<HourPeriod> periods =
            asked.stream()
                .map(
                    step ->
                        new HourPeriod(
                            step.made().version().processTime(),
                            step.made().version().number(),
                            step.made().version().kind(),
                            step.rowsBefore(hour),
                            step.rows(hour)))
                .toList();
        runs.add(
            hourRun(
                asked.get(0).made().run().number(),
                asked.get(0).made().begunBy(),
                before,
                rows,
                periods));
      }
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

  private static Stream<Step> steps(Ledger ledger, PeriodId period) {
    PeriodHistory history = ledger.period(period);
    return history.versions().stream()
        .map(made -> new Step(made, history.version(made.version().number() - 1)));
  }
}
