package restate.read.unique;

import com.google.common.collect.Comparators;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import restate.config.SourceSettings;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.UniqueKey;

/** Says which periods lie in one another's {@code unique.within}. */
record KeyWindows(SourceSettings source) {
  private static final Duration CLOCK_CHANGE = Duration.ofHours(3);
  private static final Instant LAST_DAY = Instant.parse("9999-12-31T00:00:00Z");

  /** Returns the other periods that may be at most this far from one, in order. */
  Stream<PeriodId> near(PeriodId period, Duration distance) {
    Instant start = period.start().toInstant(ZoneOffset.UTC);
    Duration reach = distance.plus(CLOCK_CHANGE);
    PeriodId first = source.period().containing(start.minus(reach), ZoneOffset.UTC);
    PeriodId last =
        source.period().containing(Comparators.min(start.plus(reach), LAST_DAY), ZoneOffset.UTC);
    return source.period().between(first, last, ZoneOffset.UTC).filter(one -> !one.equals(period));
  }

  /** Returns true if a period with this rule is compared with the other one. */
  boolean reaches(PeriodId from, UniqueKey rule, PeriodId to) {
    return to.compareTo(from) < 0
        ? isInWindow(to, from, rule)
        : rule.keepsLast() && isInWindow(from, to, rule);
  }

  private boolean isInWindow(PeriodId earlier, PeriodId later, UniqueKey rule) {
    // A day is a day, also when the clocks make it an hour longer.
    ZoneId zone = source.period().equals(PeriodLength.DAY) ? ZoneOffset.UTC : source.nameZone();
    return !earlier.start(zone).plus(rule.within()).isBefore(later.start(zone));
  }
}
