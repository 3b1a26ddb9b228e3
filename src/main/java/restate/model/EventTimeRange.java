package restate.model;

import com.google.common.collect.Range;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * How far an event time may be from its period. A null distance sets no limit.
 *
 * @param zone the time zone of periods
 */
public record EventTimeRange(
    @Nullable Duration past, @Nullable Duration future, PeriodLength length, ZoneId zone) {
  /**
   * Returns the times from {@code past} before the period starts to {@code future} after it ends.
   */
  public Range<Instant> around(PeriodId period) {
    Range<Instant> since =
        past == null ? Range.all() : Range.atLeast(period.start(zone).minus(past));
    return future == null
        ? since
        : since.intersection(Range.lessThan(length.end(period, zone).plus(future)));
  }
}
