package restate.read.unique;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.config.SourceSettings;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.UniqueKey;

/** Says which periods lie in one another's {@code unique.within}. */
record KeyWindows(Ledger ledger, SourceSettings source) {
  private static final Duration CLOCK_CHANGE = Duration.ofHours(3);
  private static final Instant LAST_DAY = Instant.parse("9999-12-31T00:00:00Z");

  /** Returns the earlier periods with which this one is compared. */
  Stream<PeriodId> before(PeriodId period, UniqueKey rule) {
    return between(period, rule.within().plus(CLOCK_CHANGE).negated())
        .filter(earlier -> isInWindow(earlier, period, rule));
  }

  /** Returns the later periods whose duplicates this version could change. */
  List<PeriodId> affectedBy(Version next) {
    PeriodId period = next.processTime();
    Duration longest = ledger.settings().longestWindow();
    if (longest.isZero()
        || ledger.period(period).current().filter(next::hasSameContents).isPresent()) {
      return List.of();
    }
    return between(period, longest.plus(CLOCK_CHANGE))
        .filter(later -> looksBackTo(later, period))
        .toList();
  }

  private boolean looksBackTo(PeriodId later, PeriodId earlier) {
    Optional<UniqueKey> rule = ledger.period(later).current().flatMap(Version::uniqueKey);
    return rule.isPresent() && isInWindow(earlier, later, rule.get());
  }

  /** Returns the other periods up to this far from one, by the clock of their names. */
  private Stream<PeriodId> between(PeriodId period, Duration distance) {
    Instant other = period.start().toInstant(ZoneOffset.UTC).plus(distance);
    PeriodId end = source.period().containing(Comparators.min(other, LAST_DAY), ZoneOffset.UTC);
    PeriodId first = distance.isNegative() ? end : period;
    PeriodId last = distance.isNegative() ? period : end;
    return source.period().between(first, last, ZoneOffset.UTC).filter(one -> !one.equals(period));
  }

  private boolean isInWindow(PeriodId earlier, PeriodId later, UniqueKey rule) {
    // A day is a day, also when the clocks make it an hour longer.
    ZoneId zone = source.period().equals(PeriodLength.DAY) ? ZoneOffset.UTC : source.nameZone();
    return !earlier.start(zone).plus(rule.within()).isBefore(later.start(zone));
  }
}
