package restate.command.expire;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import restate.ledger.PeriodSummary;
import restate.model.PeriodId;

/**
 * Finds the period from which retention is measured back. Expiry cannot be undone, so a period that
 * may have been named by mistake does not count, however it came to be loaded.
 */
final class NewestPeriod {
  private static final Duration YEAR = Duration.ofDays(365);
  private static final Duration MONTH = Duration.ofDays(28);

  private NewestPeriod() {}

  /** A series of periods with no pause of a month between them. */
  private record Stretch(List<PeriodSummary> periods) {
    PeriodId last() {
      return periods.get(periods.size() - 1).processTime();
    }

    /** Returns the newest event time. Rows later than their period's end count as at its start. */
    Optional<Instant> reach() {
      return periods.stream()
          .filter(period -> period.rows() + period.expired() > 0)
          .map(
              period ->
                  Objects.requireNonNullElseGet(
                      period.newestEvent(), () -> start(period.processTime())))
          .max(Comparator.naturalOrder());
    }
  }

  /**
   * Returns the newest credible period, ignoring any in the future. The periods after a pause of a
   * month count only if their event times have advanced by half that pause. After a pause of a
   * year, one period alone is not enough.
   */
  static Optional<PeriodId> among(List<PeriodSummary> loaded, Predicate<PeriodId> isFuture) {
    List<Stretch> stretches =
        stretches(loaded.stream().filter(period -> !isFuture.test(period.processTime())).toList());
    if (stretches.isEmpty()) {
      return Optional.empty();
    }
    Stretch believed = stretches.get(0);
    // A lone first period whose rows are all later than its name is the more likely mistake.
    boolean oneIsEnough =
        believed.periods().size() == 1 && believed.periods().get(0).newestEvent() == null;
    for (Stretch next : stretches.subList(1, stretches.size())) {
      Duration pause =
          Duration.between(start(believed.last()), start(next.periods().get(0).processTime()));
      Instant halfway = believed.reach().orElse(start(believed.last())).plus(pause.dividedBy(2));
      if (next.reach().filter(halfway::isBefore).isPresent()) {
        boolean counts = oneIsEnough || next.periods().size() > 1 || pause.compareTo(YEAR) < 0;
        believed = counts ? next : believed;
        oneIsEnough = !counts;
      }
    }
    return Optional.of(believed.last());
  }

  private static List<Stretch> stretches(List<PeriodSummary> periods) {
    List<Stretch> stretches = new ArrayList<>();
    int first = 0;
    for (int next = 1; next <= periods.size(); next++) {
      if (next == periods.size()
          || !start(periods.get(next - 1).processTime())
              .plus(MONTH)
              .isAfter(start(periods.get(next).processTime()))) {
        stretches.add(new Stretch(periods.subList(first, next)));
        first = next;
      }
    }
    return stretches;
  }

  private static Instant start(PeriodId period) {
    return period.start().toInstant(ZoneOffset.UTC);
  }
}
