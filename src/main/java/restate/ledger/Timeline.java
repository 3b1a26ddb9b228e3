package restate.ledger;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import restate.config.SourceSettings;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** The periods of a feed in time: which of them count, and where it has gaps. */
public record Timeline(SourceSettings source, Clock clock) {
  /** Returns true if the period starts over a day from now, which no time zone can explain. */
  public boolean isFuture(PeriodId period) {
    Instant tomorrow = clock.instant().plus(Duration.ofDays(1));
    return period.start().toInstant(ZoneOffset.UTC).isAfter(tomorrow);
  }

  /**
   * Returns the loaded periods, without withdrawn ones that are isolated at either end or lie in
   * the future. So withdrawing a period that was named by mistake closes the gaps that it opened.
   */
  public List<PeriodSummary> periods(Ledger ledger) {
    return withoutWithdrawnEnds(ledger.summaries());
  }

  public List<PeriodSummary> withoutWithdrawnEnds(List<PeriodSummary> all) {
    if (all.isEmpty()) {
      return all;
    }
    int first = Math.max(Iterables.indexOf(all, period -> !period.isWithdrawn()), 0);
    int last = all.size() - 1;
    while (last > first && all.get(last).isWithdrawn()) {
      last--;
    }
    while (first > 0 && hasNoGapAfter(all, first - 1)) {
      first--;
    }
    while (last + 1 < all.size() && hasNoGapAfter(all, last)) {
      last++;
    }
    while (last >= first && all.get(last).isWithdrawn() && isFuture(all.get(last).processTime())) {
      last--;
    }
    return all.subList(first, last + 1);
  }

  /** Returns the gaps between these periods. */
  public List<PeriodRange> gaps(List<PeriodSummary> periods) {
    List<PeriodId> loaded = Lists.transform(periods, PeriodSummary::processTime);
    return source.period().missing(loaded, source.nameZone());
  }

  /** Returns the end of the newest of these periods, ignoring any that lie in the future. */
  public Optional<Instant> newestEnd(List<PeriodSummary> periods) {
    return Lists.reverse(periods).stream()
        .map(PeriodSummary::processTime)
        .filter(period -> !isFuture(period))
        .findFirst()
        .map(newest -> source.period().end(newest, source.nameZone()));
  }

  private boolean hasNoGapAfter(List<PeriodSummary> periods, int at) {
    return gaps(periods.subList(at, at + 2)).isEmpty();
  }
}
