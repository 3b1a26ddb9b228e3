package restate.extension;

import org.jspecify.annotations.Nullable;
import restate.model.EventHour;

/**
 * One of the newest event hours, for the metrics and the status page.
 *
 * @param complete the share of its rows that has arrived, or null without an estimate
 * @param usual the usual final size of such an hour, or null without enough history
 * @param lowVolume whether it has far fewer rows than such an hour usually has by its lag
 */
public record RecentHour(
    EventHour eventHour,
    long lag,
    long rows,
    @Nullable Long expected,
    @Nullable Double complete,
    @Nullable Long usual,
    boolean lowVolume) {}
