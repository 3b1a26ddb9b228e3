package restate.rows.convert;

import com.google.common.collect.Range;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.format.record.BadFileException;
import restate.model.LocalTimeRules;
import restate.model.PeriodId;

/**
 * Places a local time that the clocks showed twice, by the period of its file. Without a period, or
 * for a file that was stored without {@link LocalTimeRules}, it is the first of the two.
 */
record RepeatedHour(@Nullable LocalTimeRules rules, Optional<PeriodId> period) {
  /** A period says nothing about rows that came later than this. */
  private static final Duration LATEST_ARRIVAL = Duration.ofHours(1);

  /**
   * Returns the moment that a local time means in a zone. A time that the clocks skipped has the
   * offset from before the change.
   *
   * @throws BadFileException if nothing tells which of two moments an event time means
   */
  Instant place(LocalDateTime local, ZoneId zone, boolean isEventTime) {
    ZonedDateTime time = local.atZone(zone);
    Instant first = time.toInstant();
    Instant second = time.withLaterOffsetAtOverlap().toInstant();
    if (rules == null || first.equals(second)) {
      return first;
    }
    Range<Instant> span = period.map(rules::span).orElse(null);
    if (span != null && !second.isBefore(span.upperEndpoint())) {
      return first;
    }
    if (span != null
        && first.isBefore(span.lowerEndpoint())
        && !second.isBefore(span.lowerEndpoint().minus(LATEST_ARRIVAL))) {
      return second;
    }
    if (span != null && isEventTime && rules.repeatedHour() == null) {
      throw new BadFileException(
          "the time "
              + local
              + " occurs twice in "
              + zone
              + ", and period "
              + period.orElseThrow()
              + " does not tell which is meant. Set source.repeated-hour to first or second");
    }
    return rules.repeatedHour() == LocalTimeRules.Occurrence.SECOND ? second : first;
  }
}
