package restate.command.status;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.extension.RecentHour;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.PeriodSummary;
import restate.model.EventHour;
import restate.model.PeriodRange;

/**
 * The verdict on one table, and the facts behind it.
 *
 * @param problems what an operator should look into, gravest first; none for a healthy table
 * @param hours the newest event hours, newest first; none unless they were asked for
 */
public record TableHealth(
    Status status, List<Problem> problems, List<RecentHour> hours, List<Restatement> restatements) {
  private static final int RESTATEMENTS_SHOWN = 5;

  /** Finding a period's last version reads ledger entries, so the search is bounded. */
  private static final int PERIODS_SEARCHED = 100;

  /** The kinds of problem, gravest first. */
  public enum Kind {
    /** A change is under way, or was interrupted. */
    UNFINISHED,
    /** {@code verify} found a difference. */
    DIFFERS,
    /** A file is refused, or a loaded file has changed. */
    REFUSED,
    /** The newest period is older than {@code --max-age}. */
    STALE,
    MISSING_SENDER,
    LOW_VOLUME,
    GAP,
    /** A rollup, a copy or a Kafka topic needs a command. */
    BEHIND
  }

  /** One thing that is wrong. */
  public record Problem(Kind kind, String message) {}

  /** A period whose rows were replaced on purpose. */
  public record Restatement(PeriodHistory.Committed made, long rowsBefore) {}

  /**
   * Examines a table without its lock and without Hive. Its age counts only if a limit is given.
   *
   * @param withHours whether to estimate the newest hours, which the verdict does not need
   */
  public static TableHealth of(TableContext context, Optional<Duration> maxAge, boolean withHours) {
    Ledger ledger = context.ledgers().open();
    Status status = StatusCollector.of(context, ledger);
    List<RecentHour> hours = withHours ? context.recentHours(ledger) : List.of();
    List<Problem> problems = new ArrayList<>(refusals(status, ledger));
    List<Object> unfinished =
        Stream.<Object>concat(status.unfinished().stream(), status.unfinishedUpkeep().stream())
            .toList();
    if (!unfinished.isEmpty()) {
      problems.add(
          new Problem(
              Kind.UNFINISHED, "Being changed, or interrupted: " + Wording.some(unfinished) + "."));
    }
    maxAge
        .flatMap(status::olderThan)
        .ifPresent(stale -> problems.add(new Problem(Kind.STALE, stale.getMessage())));
    status.missingSenders().stream()
        .filter(MissingSender::overdue)
        .forEach(sender -> problems.add(new Problem(Kind.MISSING_SENDER, sender.describe())));
    List<EventHour> low = context.lowHours(ledger);
    if (!low.isEmpty()) {
      problems.add(
          new Problem(Kind.LOW_VOLUME, "Far fewer rows than usual in " + Wording.some(low) + "."));
    }
    if (!status.gapRanges().isEmpty()) {
      problems.add(
          new Problem(
              Kind.GAP, "Not loaded: " + Wording.some(Lists.reverse(status.gapRanges())) + "."));
    }
    for (Reporter.Status part : status.parts()) {
      if (!part.next().isEmpty() && !status.periods().isEmpty()) {
        Kind kind = part.section().field().equals(Findings.FIELD) ? Kind.DIFFERS : Kind.BEHIND;
        problems.add(new Problem(kind, String.join(" ", part.section().lines())));
      }
    }
    problems.sort(Comparator.comparing(Problem::kind));
    return new TableHealth(status, problems, hours, restatements(status, ledger));
  }

  /** Returns the commands to run next: those of the status, and any that look into a problem. */
  public List<String> next() {
    List<String> next = new ArrayList<>(status.next());
    Set<Kind> kinds = problems.stream().map(Problem::kind).collect(toSet());
    if (kinds.contains(Kind.LOW_VOLUME)) {
      next.add("restate completeness");
    }
    Lists.reverse(status.gapRanges()).stream()
        .map(gap -> new PeriodRange(gap.first(), gap.last()))
        .filter(gap -> !hasFilesWaiting(gap))
        .findFirst()
        .ifPresent(
            gap ->
                next.add(
                    "restate reprocess --process-time "
                        + gap
                        + " --empty  # if it will never come"));
    if (next.isEmpty() && !problems.isEmpty()) {
      next.add(kinds.contains(Kind.STALE) ? "restate doctor" : "restate load");
    }
    return next;
  }

  private boolean hasFilesWaiting(PeriodRange gap) {
    return status.files().stream()
        .map(Status.FileStatus::processTime)
        .anyMatch(digits -> digits != null && PeriodRange.allows(Optional.of(gap), digits));
  }

  private static List<Problem> refusals(Status status, Ledger ledger) {
    Map<String, String> byPlace = new LinkedHashMap<>();
    for (Entry.Refused refused : Lists.reverse(ledger.refusals())) {
      byPlace.put(
          refused.processTime().digits(),
          "Period " + refused.processTime() + " was refused. " + refused.reason());
    }
    for (Status.FileStatus file : status.files()) {
      if (file.state() == Status.State.REFUSED || file.state() == Status.State.CHANGED) {
        byPlace.putIfAbsent(
            Objects.requireNonNullElse(file.processTime(), file.file()),
            Wording.printable(file.file()) + ": " + file.reason());
      }
    }
    return byPlace.values().stream().map(message -> new Problem(Kind.REFUSED, message)).toList();
  }

  private static List<Restatement> restatements(Status status, Ledger ledger) {
    return status.periods().stream()
        .filter(period -> period.version() > 1)
        .sorted(Comparator.comparing(PeriodSummary::run).reversed())
        .limit(PERIODS_SEARCHED)
        .map(period -> ledger.period(period.processTime()).versions())
        .flatMap(
            versions ->
                Streams.zip(
                    versions.stream().skip(1),
                    versions.stream().map(old -> old.version().rows()),
                    Restatement::new))
        .filter(one -> !one.made().version().kind().isAddition())
        .sorted(Comparator.comparingLong((Restatement one) -> one.made().run().number()).reversed())
        .limit(RESTATEMENTS_SHOWN)
        .toList();
  }
}
