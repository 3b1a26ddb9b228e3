package restate.config;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.model.Durations;
import restate.model.LocalTimeRules;
import restate.model.PeriodLength;

/** Reads the keys below {@code source}. Those about a file's bytes are in {@link FormatKeys}. */
final class SourceSection {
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

  private SourceSection() {}

  static SourceSettings read(
      YamlSection source,
      FormatKeys formatKeys,
      Path base,
      Optional<CountOrShare> maxRejects,
      Optional<Path> schemas) {
    source.allowing(Stream.concat(KEYS.stream(), formatKeys.keys()).toArray(String[]::new));
    Optional<CountOrShare> configured = source.value("max-rejects", CountOrShare::parse);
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
        source.value("max-event-hours", SourceSection::positive).orElse(USUAL_MAX_EVENT_HOURS),
        maxRejects.or(() -> configured).orElse(CountOrShare.NONE_ALLOWED),
        formatKeys.read(source, base, schemas, localTimes));
  }

  static int positive(String text) {
    if (!text.matches("[1-9][0-9]{0,8}")) {
      throw new IllegalArgumentException("use a whole number above 0");
    }
    return Integer.parseInt(text);
  }
}
