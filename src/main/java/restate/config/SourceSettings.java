package restate.config;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.model.Durations;
import restate.model.LocalTimeRules;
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

  private static final int USUAL_MAX_EVENT_HOURS = 10_000;
  private static final List<String> KEYS =
      List.of(
          "period",
          "file-pattern",
          "period-from",
          "ignore",
          "settle",
          "ready-marker",
          "zone",
          "name-zone",
          "repeated-hour",
          "archive",
          "max-event-hours",
          "max-rejects",
          "ignore-fields",
          "drop",
          "event-time-range",
          "redelivery");

  /** Reads the keys below {@code source}. Those about a file's bytes are in {@link FormatKeys}. */
  static SourceSettings of(
      YamlSection root, FormatKeys formatKeys, Path base, Optional<String> maxRejects) {
    YamlSection source = root.section("source");
    Optional<Path> schemas =
        root.section("kafka").value("schemas", folder -> base.resolve(folder).normalize());
    source.allowing(Stream.concat(KEYS.stream(), formatKeys.keys()).toArray(String[]::new));

    PeriodLength period = source.value("period", PeriodLength::parse).orElse(PeriodLength.HOUR);
    boolean modified =
        source.oneOf("period-from", "name", "modified").equals(Optional.of("modified"));
    ZoneId zone = source.value("zone", ZoneId::of).orElse(ZoneOffset.UTC).normalized();
    ZoneId nameZone = source.value("name-zone", ZoneId::of).orElse(zone).normalized();
    LocalTimeRules localTimes =
        new LocalTimeRules(
            source.has("zone"),
            nameZone,
            period,
            source.constant("repeated-hour", LocalTimeRules.Occurrence.class).orElse(null));
    return new SourceSettings(
        period,
        source.value(
            "file-pattern",
            regex ->
                modified ? new FilePattern(regex) : new FilePattern(regex).requireTime(period)),
        modified,
        source.list("ignore", glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob)),
        source.value("settle", Durations::parse).orElse(Duration.ZERO),
        source.text("ready-marker"),
        zone,
        nameZone,
        source.oneOf("archive", "copy", "move").equals(Optional.of("move")),
        source.value("max-event-hours", SourceSettings::positive).orElse(USUAL_MAX_EVENT_HOURS),
        Configuration.choice(source, "max-rejects", maxRejects, CountOrShare::parse)
            .orElse(CountOrShare.NONE_ALLOWED),
        formatKeys.read(source, base, schemas, localTimes));
  }

  public static int positive(String text) {
    if (!text.matches("[1-9][0-9]{0,8}")) {
      throw new IllegalArgumentException("use a whole number above 0");
    }
    return Integer.parseInt(text);
  }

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
