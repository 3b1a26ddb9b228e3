package restate.config;

import java.nio.file.PathMatcher;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import restate.model.PeriodLength;
import restate.model.ReadSettings;

/**
 * The settings that say which landing files are loaded, and how they are read.
 *
 * @param filePattern a pattern with a group named {@code period}, or empty to use the digits at the
 *     start of the file name
 * @param move whether a loaded file is removed from landing
 * @param maxEventHours the most event hours that one period may touch
 */
public record SourceSettings(
    PeriodLength period,
    Optional<Pattern> filePattern,
    List<PathMatcher> ignore,
    Duration settle,
    Optional<String> readyMarker,
    ZoneId zone,
    boolean move,
    int maxEventHours,
    RejectLimit maxRejects,
    ReadSettings read) {}
