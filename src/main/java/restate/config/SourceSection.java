package restate.config;

import java.nio.file.FileSystems;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.regex.Pattern;
import restate.time.Durations;
import restate.time.PeriodLength;

/** Reads the keys below {@code source}. */
final class SourceSection {
  private static final int USUAL_MAX_EVENT_HOURS = 10_000;

  private SourceSection() {}

  static SourceSettings read(Section source) {
    source.allowing(
        "period",
        "file-pattern",
        "ignore",
        "settle",
        "ready-marker",
        "zone",
        "archive",
        "max-event-hours",
        "format",
        "time-format",
        "max-rejects",
        "extra-columns");
    source.oneOf("format", "auto", "delimited");
    source.oneOf("time-format", "auto");
    source.oneOf("max-rejects", "0");
    source.oneOf("extra-columns", "reject");
    return new SourceSettings(
        source.value("period", PeriodLength::parse).orElse(PeriodLength.HOUR),
        source.value("file-pattern", SourceSection::filePattern),
        source.list("ignore", glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob)),
        source.value("settle", Durations::parse).orElse(Duration.ZERO),
        source.text("ready-marker"),
        source.value("zone", ZoneId::of).orElse(ZoneOffset.UTC).normalized(),
        source.oneOf("archive", "copy", "move").equals(Optional.of("move")),
        source.value("max-event-hours", SourceSection::positive).orElse(USUAL_MAX_EVENT_HOURS));
  }

  private static Pattern filePattern(String regex) {
    if (!regex.contains("(?<period>")) {
      throw new IllegalArgumentException("it needs a group named period: (?<period>\\d{10})");
    }
    return Pattern.compile(regex);
  }

  private static int positive(String text) {
    if (!text.matches("[1-9][0-9]{0,8}")) {
      throw new IllegalArgumentException("use a whole number above 0");
    }
    return Integer.parseInt(text);
  }
}
