package restate.model;

import com.google.common.collect.Comparators;
import com.google.common.collect.Range;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * What places a time without an offset, besides {@code source.zone}.
 *
 * @param zoneGiven whether {@code source.zone} is set, and is not merely the default
 * @param nameZone the zone of the periods' names
 * @param repeatedHour which of two equal local times is meant if the period does not tell
 */
public record LocalTimeRules(
    boolean zoneGiven, ZoneId nameZone, PeriodLength period, @Nullable Occurrence repeatedHour) {

  /** One of the two moments at which the clocks show a time, when they are set back. */
  public enum Occurrence {
    FIRST,
    SECOND
  }

  /** Returns the time that a period covers. */
  public Range<Instant> span(PeriodId name) {
    Instant start = name.start(nameZone);
    return Range.closedOpen(start, Comparators.max(start, period.end(name, nameZone)));
  }
}
