package restate.extension;

import com.google.common.collect.Range;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import restate.config.TableSettings;
import restate.model.PeriodId;

/**
 * A range of event times that is not ready to be read.
 *
 * @param reason the name of the reason in JSON
 * @param period the period that causes the hold, if one does
 * @param endsWithRun whether a run that is in progress will lift the hold when it ends
 */
public record Hold(
    String reason,
    Range<Instant> eventTimes,
    Optional<PeriodId> period,
    String message,
    boolean endsWithRun) {
  public static Hold of(String reason, Range<Instant> eventTimes, String message) {
    return new Hold(reason, eventTimes, Optional.empty(), message, false);
  }

  /** Returns the hold of a follower that is behind, and that the next run catches up. */
  public static Hold untilFollowed(String reason, Range<Instant> eventTimes, String message) {
    return new Hold(reason, eventTimes, Optional.empty(), message, true);
  }

  /** Returns a hold on the event times that are waiting for a period's rows. */
  public static Hold near(String reason, PeriodId period, TableSettings table, String message) {
    ZoneId zone = table.source().nameZone();
    Range<Instant> times =
        Range.closedOpen(
            period.start(zone).minus(table.watermarkDelay()),
            table.source().period().end(period, zone));
    return new Hold(reason, times, Optional.of(period), message, false);
  }
}
