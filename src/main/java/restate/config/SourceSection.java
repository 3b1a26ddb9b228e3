package restate.config;

import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.model.Durations;
import restate.model.PeriodLength;
import restate.model.ReadSettings;
import restate.model.TimePattern;

/** Reads the keys below {@code source}. */
final class SourceSection {
  private static final int USUAL_MAX_EVENT_HOURS = 10_000;
  private static final Map<String, Character> NAMED_CHARACTERS =
      Map.of(
          "tab",
          '\t',
          "\\t",
          '\t',
          "comma",
          ',',
          "semicolon",
          ';',
          "pipe",
          '|',
          "ctrl-a",
          '\u0001',
          "\\001",
          '\u0001',
          "\\x01",
          '\u0001',
          "space",
          ' ',
          "point",
          '.');

  private SourceSection() {}

  static SourceSettings read(
      YamlSection source, Optional<RejectLimit> maxRejects, Optional<Path> schemas) {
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
        "extra-columns",
        "delimiter",
        "header",
        "quotes",
        "encoding",
        "null-marker",
        "decimal-mark");
    Optional<RejectLimit> configured = source.value("max-rejects", RejectLimit::parse);
    return new SourceSettings(
        source.value("period", PeriodLength::parse).orElse(PeriodLength.HOUR),
        source.value("file-pattern", SourceSection::filePattern),
        source.list("ignore", glob -> FileSystems.getDefault().getPathMatcher("glob:" + glob)),
        source.value("settle", Durations::parse).orElse(Duration.ZERO),
        source.text("ready-marker"),
        source.value("zone", ZoneId::of).orElse(ZoneOffset.UTC).normalized(),
        source.oneOf("archive", "copy", "move").equals(Optional.of("move")),
        source.value("max-event-hours", SourceSection::positive).orElse(USUAL_MAX_EVENT_HOURS),
        maxRejects.or(() -> configured).orElse(RejectLimit.NONE_ALLOWED),
        new ReadSettings(
            source.constant("format", ReadSettings.Format.class).orElse(ReadSettings.Format.AUTO),
            unlessAuto(source, "time-format", SourceSection::timeFormat),
            unlessAuto(source, "delimiter", SourceSection::delimiter),
            unlessAuto(source, "header", SourceSection::truth),
            unlessAuto(source, "quotes", SourceSection::truth),
            unlessAuto(source, "encoding", ReadSettings::encodingNamed),
            unlessAuto(source, "null-marker", text -> text),
            unlessAuto(source, "decimal-mark", SourceSection::decimalMark),
            source.oneOf("extra-columns", "reject", "ignore").equals(Optional.of("ignore")),
            schemas.map(Path::toString).orElse(null)));
  }

  private static <T> @Nullable T unlessAuto(
      YamlSection source, String key, Function<String, T> parser) {
    return source
        .text(key)
        .filter(text -> !text.equals("auto"))
        .flatMap(text -> source.value(key, parser))
        .orElse(null);
  }

  private static String timeFormat(String text) {
    return List.of(TimePattern.EPOCH_SECONDS, TimePattern.EPOCH_MILLIS).contains(text)
        ? text
        : new TimePattern(text).text();
  }

  private static char delimiter(String text) {
    char delimiter = character(text);
    if ("\"\r\n\0".indexOf(delimiter) >= 0) {
      throw new IllegalArgumentException(
          "use tab, comma, semicolon, pipe, ctrl-a, or one character in quotes");
    }
    return delimiter;
  }

  private static char decimalMark(String text) {
    char mark = character(text);
    if (mark != '.' && mark != ',') {
      throw new IllegalArgumentException("use point or comma");
    }
    return mark;
  }

  /** Returns the character that the text is or names, or NUL if there is none. */
  private static char character(String text) {
    return NAMED_CHARACTERS.getOrDefault(
        text.toLowerCase(Locale.ROOT), text.length() == 1 ? text.charAt(0) : '\0');
  }

  private static boolean truth(String text) {
    return List.of("true", "yes")
        .contains(YamlSection.choose(text, List.of("true", "false", "yes", "no")));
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
