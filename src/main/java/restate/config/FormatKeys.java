package restate.config;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.LocalTimeRules;
import restate.model.NamedGroupPattern;
import restate.model.ProtobufSchema;
import restate.model.ReadSettings;
import restate.model.ReadSettings.Format;
import restate.model.TimePattern;

/** Reads the keys below {@code source} that say how a file's bytes become records. */
final class FormatKeys {
  static final List<String> KEYS =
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
          "line-pattern",
          "records",
          "protobuf",
          "max-expansion");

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

  /** Each of these keys belongs to one format, which need not be named beside it. */
  private static final Map<String, Format> IMPLIED =
      new TreeMap<>(
          Map.of(
              "line-pattern", Format.REGEX, "protobuf", Format.PROTOBUF, "records", Format.JSONL));

  private FormatKeys() {}

  static ReadSettings read(
      YamlSection source, Path base, Optional<Path> schemas, LocalTimeRules localTimes) {
    return new ReadSettings(
        format(source),
        unlessAuto(source, "time-format", FormatKeys::timeFormat),
        unlessAuto(source, "delimiter", FormatKeys::delimiter),
        unlessAuto(source, "header", FormatKeys::truth),
        unlessAuto(source, "quotes", FormatKeys::truth),
        unlessAuto(source, "encoding", ReadSettings::encodingNamed),
        unlessAuto(source, "null-marker", text -> text),
        unlessAuto(source, "decimal-mark", FormatKeys::decimalMark),
        source.oneOf("extra-columns", "reject", "ignore").equals(Optional.of("ignore")),
        schemas.map(Path::toString).orElse(null),
        source.oneOf("escapes", "none", "backslash").equals(Optional.of("backslash")),
        source.value("line-pattern", FormatKeys::linePattern).orElse(null),
        source.text("records").orElse(null),
        source.has("protobuf") ? protobuf(source, base) : null,
        source.value("max-expansion", SourceSection::positive).orElse(null),
        true,
        localTimes);
  }

  private static Format format(YamlSection source) {
    Format format =
        source
            .value(
                "format",
                text ->
                    YamlSection.choose(
                        text.equalsIgnoreCase("json") ? "jsonl" : text, Format.class))
            .orElse(Format.AUTO);
    for (Map.Entry<String, Format> implied : IMPLIED.entrySet()) {
      String key = implied.getKey();
      if (!source.has(key)) {
        if (format == implied.getValue() && format != Format.JSONL) {
          throw source.error(
              "format", "source.format " + Wording.label(format) + " needs source." + key + ".");
        }
      } else if (format == Format.AUTO
          || format == Format.SEQUENCEFILE
          || format == implied.getValue()) {
        format = implied.getValue();
      } else {
        throw source.error(
            key,
            "source."
                + key
                + " is for the format "
                + Wording.label(implied.getValue())
                + ", not "
                + Wording.label(format)
                + ".");
      }
    }
    return format;
  }

  private static ProtobufSchema protobuf(YamlSection source, Path base) {
    YamlSection section = source.section("protobuf").allowing("descriptor", "message");
    return section
        .text("message")
        .flatMap(
            message ->
                section.value(
                    "descriptor", file -> ProtobufSchema.of(bytes(base.resolve(file)), message)))
        .orElseThrow(
            () ->
                source.error(
                    "protobuf",
                    "source.protobuf needs two keys, as in {descriptor: events.desc, message: pkg.Event}."));
  }

  private static byte[] bytes(Path file) {
    try {
      return Files.readAllBytes(file);
    } catch (IOException e) {
      throw new IllegalArgumentException(Failure.reason(e), e);
    }
  }

  private static <T> @Nullable T unlessAuto(
      YamlSection source, String key, Function<String, T> parser) {
    return source
        .text(key)
        .filter(text -> !text.equals("auto"))
        .flatMap(text -> source.value(key, parser))
        .orElse(null);
  }

  private static String linePattern(String text) {
    if (!text.equals(NamedGroupPattern.COMBINED)) {
      requireNonNull(NamedGroupPattern.compile(text));
    }
    return text;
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
