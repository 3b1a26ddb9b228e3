package restate.config;

import java.nio.file.PathMatcher;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import restate.model.PeriodLength;
import restate.model.ReadSettings;

/**
 * The settings that say which landing files are loaded, and how they are read.
 *
 * @param filePattern the pattern of files' paths, or empty to use the digits at the start of a name
 * @param periodFromModified whether a file's period is the time at which it was last modified
 * @param zone the time zone of timestamps that have no offset
 * @param nameZone the time zone of file names, and so of periods
 * @param move whether a loaded file is removed from landing
 * @param maxEventHours the most event hours that one period may touch
 */
public record SourceSettings(
    PeriodLength period,
    Optional<FilePattern> filePattern,
    boolean periodFromModified,
    List<PathMatcher> ignore,
    Duration settle,
    Optional<String> readyMarker,
    ZoneId zone,
    ZoneId nameZone,
    boolean move,
    int maxEventHours,
    CountOrShare maxRejects,
    ReadSettings read) {

  /** The other table has already applied its own limit of event hours. */
  SourceSettings following(PeriodLength otherPeriod) {
    return new SourceSettings(
        otherPeriod,
        filePattern,
        periodFromModified,
        ignore,
        settle,
        readyMarker,
        zone,
        nameZone,
        move,
        Integer.MAX_VALUE,
        maxRejects,
        read);
  }
}
