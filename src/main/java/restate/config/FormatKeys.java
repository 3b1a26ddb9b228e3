package restate.config;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.model.LocalTimeRules;
import restate.model.ReadSettings;
import restate.model.TimePattern;

/** Reads the keys below {@code source} that say how a file's bytes become records. */
final class FormatKeys {
  private static final List<String> KEYS =
      List.of(
          "format",
          "time-format",
          "extra-columns",
          "delimiter",
          "header",
          "quotes",
          "escapes",
          "encoding",
          "null-marker",
          "decimal-mark",
          "max-expansion");

  private static final Map<String, Character> NAMED_CHARACTERS =
      Map.ofEntries(
          Map.entry("tab", '\t'),
          Map.entry("\\t", '\t'),
          Map.entry("comma", ','),
          Map.entry("semicolon", ';'),
          Map.entry("pipe", '|'),
          Map.entry("ctrl-a", '\u0001'),
          Map.entry("\\001", '\u0001'),
          Map.entry("\\x01", '\u0001'),
          Map.entry("space", ' '),
          Map.entry("point", '.'));

  private final List<? extends FormatSettings> formats;

  FormatKeys(List<? extends FormatSettings> formats) {
    this.formats = formats;
  }

  Stream<String> keys() {
    return Stream.concat(
        KEYS.stream(),
        formats.stream().flatMap(format -> format.key().stream()).map(FormatSettings.Key::name));
  }

  ReadSettings read(
      YamlSection source, Path base, Optional<Path> schemas, LocalTimeRules localTimes) {
    Optional<FormatSettings> format = format(source);
    Optional<String> extra = source.oneOf("extra-columns", "reject", "ignore", "add");
    return new ReadSettings(
        format.map(FormatSettings::name).orElse(ReadSettings.AUTO),
        unlessAuto(source, "time-format", FormatKeys::timeFormat),
        unlessAuto(source, "delimiter", FormatKeys::delimiter),
        unlessAuto(source, "header", FormatKeys::truth),
        unlessAuto(source, "quotes", FormatKeys::truth),
        unlessAuto(source, "encoding", ReadSettings::encodingNamed),
        unlessAuto(source, "null-marker", text -> text),
        unlessAuto(source, "decimal-mark", FormatKeys::decimalMark),
        extra.equals(Optional.of("ignore")),
        schemas.map(Path::toString).orElse(null),
        source.oneOf("escapes", "none", "backslash").equals(Optional.of("backslash")),
        format
            .flatMap(FormatSettings::key)
            .filter(key -> source.has(key.name()))
            .map(key -> ReadSettings.optionOf(key.name(), key.reader().apply(source, base)))
            .orElse(Map.of()),
        source.value("max-expansion", SourceSettings::positive).orElse(null),
        true,
        localTimes,
        extra.equals(Optional.of("add")),
        source.has("records"));
  }

  /** Returns the format that is named, or that its own key implies. Empty means any. */
  private Optional<FormatSettings> format(YamlSection source) {
    List<FormatSettings> byKey = new ArrayList<>(formats);
    byKey.sort(Comparator.comparing(one -> one.key().map(FormatSettings.Key::name).orElse("")));
    FormatSettings format =
        source.value("format", this::named).flatMap(named -> named).orElse(null);
    for (FormatSettings owner : byKey) {
      FormatSettings.Key key = owner.key().orElse(null);
      if (key != null && source.has(key.name())) {
        if (format != null && !format.equals(owner) && !format.isContainer()) {
          throw source.error(
              key.name(),
              "source."
                  + key.name()
                  + " is for the format "
                  + owner.name()
                  + ", not "
                  + format.name()
                  + ".");
        }
        format = owner;
      } else if (key != null && key.required() && owner.equals(format)) {
        throw source.error(
            "format", "source.format " + owner.name() + " needs source." + key.name() + ".");
      }
    }
    return Optional.ofNullable(format);
  }

  private Optional<FormatSettings> named(String text) {
    Optional<FormatSettings> format =
        formats.stream().filter(one -> one.isCalled(text)).findFirst().map(one -> one);
    if (format.isEmpty() && !text.equalsIgnoreCase(ReadSettings.AUTO)) {
      throw new IllegalArgumentException(
          formats.stream().map(FormatSettings::name).collect(joining(" or ", "use auto or ", "")));
    }
    return format;
  }

  private static <T> @Nullable T unlessAuto(
      YamlSection source, String key, Function<String, T> parser) {
    return source.text(key).equals(Optional.of("auto"))
        ? null
        : source.value(key, parser).orElse(null);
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
          "use tab, comma, semicolon, pipe, ctrl-a, space, or one character in quotes");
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
}
