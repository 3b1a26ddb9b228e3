package restate.config;

import static restate.config.ValueType.DURATION;
import static restate.config.ValueType.POSITIVE;
import static restate.config.ValueType.TEXT;
import static restate.config.ValueType.oneOf;

import java.nio.file.FileSystems;
import java.nio.file.PathMatcher;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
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

  private static final ValueType<ZoneId> TIME_ZONE =
      ValueType.of("a zone such as `Europe/Berlin`", text -> ZoneId.of(text).normalized());

  static final KeyGroup KEYS = new KeyGroup("Finding files");
  static final Key SOURCE =
      KEYS.section(
          "source",
          "Which landing files are loaded, which period each belongs to, and how they are read.");
  private static final ValueKey<PeriodLength> PERIOD =
      KEYS.value(
          "source.period",
          DURATION.parsedBy(PeriodLength::parse),
          "1h",
          """
          The length of a period: `1h`, `1d`, or minutes that divide an hour. Periods are then named
          `YYYYMMDDHH`, `YYYYMMDD` or `YYYYMMDDHHMM`. It cannot change once the table has been
          loaded.""");
  private static final ValueKey<FilePattern> FILE_PATTERN =
      KEYS.value(
          "source.file-pattern",
          ValueType.of("a regular expression", FilePattern::new),
          """
          Finds the period in a file's path, if the name does not start with it. It must match the
          whole path below landing. A file that does not match is not loaded, and is refused if it
          has rows of the table. Named groups give the time, in one of three ways:
          - `period`: the period's own digits, from which any other character is dropped.
          - `year`, `month`, `day`, and `hour` and `minute` as far as the period needs them, padded
            or not. A year of two digits is from 1970 to 2069, and a month may be an English name.
          - `epoch`: seconds, milliseconds, microseconds or nanoseconds since 1970.

          A group named `sender` gives the file's collector or host. Without it, restate finds
          senders in the paths by itself.""");
  private static final ValueKey<String> PERIOD_FROM =
      KEYS.value(
          "source.period-from",
          oneOf("name", "modified"),
          "name",
          """
          With `modified`, a file belongs to the period in which it was last modified, and
          `source.file-pattern` only chooses the files. A loaded path keeps its period, so new bytes
          under an old name are a correction of the old period.""");
  private static final ValueKey<PathMatcher> IGNORE =
      KEYS.value(
          "source.ignore[]",
          ValueType.of("a glob", glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob)),
          """
          Files to pass over, matched by name and by path. Some files and folders are never loaded:
          those whose names start with `.` or `_`, are `+tmp`, contain `.inprogress.`, or end in
          `.tmp`, `.temp`, `.part`, `.partial`, `.filepart`, `.crdownload`, `.inprogress`,
          `.in-progress`, `.pending`, `._COPYING_` or `_$folder$`.""");
  private static final ValueKey<Duration> SETTLE =
      KEYS.value(
          "source.settle",
          DURATION,
          "0s",
          """
          How long a file must have been unchanged before it is loaded. Set it above a producer's
          longest pause if restate cannot see that its files are open, as on NFS or under another
          user.""");
  private static final ValueKey<String> READY_MARKER =
      KEYS.value(
          "source.ready-marker",
          TEXT,
          """
          A file that must exist before a period is loaded, such as `"{period}.done"`. It may be
          beside the data file or at the top of landing.""");
  private static final ValueKey<String> ARCHIVE =
      KEYS.value(
          "source.archive",
          oneOf("copy", "move"),
          "copy",
          """
          With `move`, a file is removed from landing once it is archived and its rows are
          committed, provided that it is closed and still has the archived bytes. If its writer could
          be unseen, as on NFS or macOS or under another user, a later load removes the file once it
          has been unchanged for ten minutes. `load --watch` always waits that long.""");
  private static final ValueKey<ZoneId> ZONE =
      KEYS.value(
          "source.zone",
          TIME_ZONE,
          "UTC",
          """
          The zone of times that name none. It also settles an abbreviation with several meanings,
          such as CST. A local time that the clocks skipped gets the offset from before the change.
          The table's times are always in UTC.""");
  private static final ValueKey<ZoneId> NAME_ZONE =
      KEYS.value(
          "source.name-zone",
          TIME_ZONE,
          """
          The zone of file names, and so of periods, by default `source.zone`. A name's digits are
          taken as they are, and an epoch or a time of modification is converted to this zone.""");
  private static final ValueKey<LocalTimeRules.Occurrence> REPEATED_HOUR =
      KEYS.value(
          "source.repeated-hour",
          oneOf(LocalTimeRules.Occurrence.class),
          """
          Which is meant of a local time that occurs twice as the clocks go back, if the file's
          period does not tell. Without this key, a file with such an event time is refused.""");
  private static final ValueKey<CountOrShare> MAX_REJECTS =
      KEYS.value(
          "source.max-rejects",
          CountOrShare.TYPE,
          "0",
          """
          How many bad records a period may have and still be loaded. Rejects that a run has
          accepted count again only in a reprocess.""");
  private static final ValueKey<Integer> MAX_EVENT_HOURS =
      KEYS.value(
          "source.max-event-hours",
          POSITIVE,
          "10000",
          "A period whose rows fall in more event hours than this is refused.");

  /** Reads the keys below {@code source}. Those about a file's bytes are in {@link FormatKeys}. */
  static SourceSettings of(YamlSection root, FormatKeys formatKeys, Optional<String> maxRejects) {
    PeriodLength period = PERIOD.get(root);
    boolean modified = PERIOD_FROM.get(root).equals("modified");
    ZoneId zone = ZONE.get(root);
    ZoneId nameZone = NAME_ZONE.find(root).orElse(zone);
    LocalTimeRules localTimes =
        new LocalTimeRules(
            ZONE.isSet(root), nameZone, period, REPEATED_HOUR.find(root).orElse(null));
    return new SourceSettings(
        period,
        FILE_PATTERN.find(root, pattern -> modified ? pattern : pattern.requireTime(period)),
        modified,
        IGNORE.list(root),
        SETTLE.get(root),
        READY_MARKER.find(root),
        zone,
        nameZone,
        ARCHIVE.get(root).equals("move"),
        MAX_EVENT_HOURS.get(root),
        MAX_REJECTS.get(root, maxRejects),
        formatKeys.read(root, localTimes));
  }

  /** The other table has already applied its own limit of event hours. */
  SourceSettings following(PeriodLength otherPeriod, ZoneId otherNameZone) {
    return new SourceSettings(
        otherPeriod,
        filePattern,
        periodFromModified,
        ignore,
        settle,
        readyMarker,
        zone,
        otherNameZone,
        move,
        Integer.MAX_VALUE,
        maxRejects,
        read);
  }
}
