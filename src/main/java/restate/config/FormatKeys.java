package restate.config;

import static restate.config.ValueType.LOCAL_PATH;
import static restate.config.ValueType.POSITIVE;
import static restate.config.ValueType.TEXT;
import static restate.config.ValueType.oneOf;
import static restate.model.ReadSettings.AUTO;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import restate.model.LocalTimeRules;
import restate.model.ReadSettings;
import restate.model.TimePattern;

/** Reads the keys below {@code source} that say how a file's bytes become records. */
final class FormatKeys {
  private static final String TITLE = "Reading files";
  private static final ValueType<Boolean> TRUTH =
      oneOf("true", "false", "yes", "no").map(word -> word.equals("true") || word.equals("yes"));

  private static final KeyGroup KEYS = new KeyGroup(TITLE);
  private static final ValueKey<String> EXTRA_COLUMNS =
      KEYS.value(
          "source.extra-columns",
          oneOf("reject", "ignore", "add"),
          "reject",
          """
          What to do with a field that no column reads, unless a `$rest` column takes it.
          - `reject`: its record is a reject. If a header or a schema has the field, the file is
            refused.
          - `ignore`: the field is dropped.
          - `add`: the field gets a column, with the name and type that `init` would give. The
            ledger records the column, and its type never changes. A period may add 50 columns, and
            the table may grow to 2,000.""");
  private static final ValueKey<Optional<String>> TIME_FORMAT =
      KEYS.value(
          "source.time-format",
          ValueType.of("a `java.time` pattern", FormatKeys::timeFormat)
              .offering(TimePattern.EPOCH_SECONDS, TimePattern.EPOCH_MILLIS)
              .or(AUTO),
          AUTO,
          """
          How the event time is written, as in `"d/M/yyyy H:mm:ss"`. Other time columns may also be
          year-first or in English. Set it for two-digit years, for digits that could be a date or
          an epoch, and if a file does not show whether the day or the month comes first.""");
  private static final ValueKey<Optional<Character>> DECIMAL_MARK =
      KEYS.value(
          "source.decimal-mark",
          ValueType.of("the mark itself", FormatKeys::decimalMark)
              .offering("point", "comma")
              .or(AUTO),
          AUTO,
          """
          The decimal mark of numbers in text. `auto` goes by each file's unambiguous numbers, such
          as `2,5`. Thousands separators are never accepted.""");
  private static final ValueKey<Optional<String>> ENCODING =
      KEYS.value(
          "source.encoding",
          ValueType.of("a name that Java knows", ReadSettings::encodingNamed).or(AUTO),
          AUTO,
          """
          The encoding of text that has no byte-order mark, for which `auto` means UTF-8. A line
          with an invalid byte is a reject in UTF-8. In any other encoding, its file is
          refused.""");
  private static final ValueKey<Optional<Character>> DELIMITER =
      KEYS.value(
          "source.delimiter",
          ValueType.of("one character", FormatKeys::delimiter)
              .offering("tab", "comma", "semicolon", "pipe", "ctrl-a", "space")
              .or(AUTO),
          AUTO,
          """
          What separates the fields of delimited text. `auto` takes whichever of tab, comma,
          semicolon, pipe and Ctrl-A best fits a file's first 200 lines.""");
  private static final ValueKey<Optional<Boolean>> HEADER =
      KEYS.value(
          "source.header",
          TRUTH.or(AUTO),
          AUTO,
          """
          Whether delimited text has a header. `auto` takes the first line that names the event time
          or most of the columns, and ignores a title above it. With `true`, a first line that names
          no column is skipped too, unless it looks like a row.""");
  private static final ValueKey<Optional<Boolean>> QUOTES =
      KEYS.value(
          "source.quotes",
          TRUTH.or(AUTO),
          AUTO,
          """
          Whether double quotes enclose values in delimited text. With `auto` they do between commas
          or semicolons. Between other delimiters they do only if the file quotes the values that
          need it, or all its text.""");
  private static final ValueKey<String> ESCAPES =
      KEYS.value(
          "source.escapes",
          oneOf("none", "backslash"),
          "none",
          """
          With `backslash`, `\\b`, `\\f`, `\\n`, `\\r`, `\\t`, `\\v`, `\\0`, `\\Z` and `\\xNN` are
          decoded, and a backslash protects any punctuation or line break. With `quotes: true` that
          holds only inside quotes, as Spark writes. With `quotes: false` it holds anywhere, as
          PostgreSQL and MySQL write, and an unknown escape makes a reject.""");
  private static final ValueKey<Optional<String>> NULL_MARKER =
      KEYS.value(
          "source.null-marker",
          TEXT.or(AUTO),
          AUTO,
          """
          The text that stands for null in delimited text and in the groups of
          `source.line-pattern`. With `auto`, an unquoted `\\N` is null, and outside text columns so
          are `NULL`, `null` and an empty cell. Set `""` to make empty text null.""");
  private static final ValueKey<Integer> MAX_EXPANSION =
      KEYS.value(
          "source.max-expansion",
          POSITIVE,
          String.valueOf(ReadSettings.USUAL_MAX_EXPANSION),
          """
          A compressed file is refused once it has expanded past 64 MiB and to more than this many
          times the bytes read so far.""");

  /** Landed files are read with these schemas, so they are among the settings of reading. */
  static final KeyGroup KAFKA = new KeyGroup("Kafka");

  private static final ValueKey<Path> SCHEMAS =
      KAFKA.value(
          "kafka.schemas",
          LOCAL_PATH,
          """
          A folder of Avro schemas for the topic's records, with one complete schema in each `.avsc`
          file. A file such as `42.avsc` stands in for the registry's schema of that id. A schema
          that you add after its records have landed must stay in the folder.""");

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
  private final KeyGroup installed = new KeyGroup(TITLE);
  private final ValueKey<String> formatName;

  FormatKeys(List<? extends FormatSettings> formats) {
    this.formats = formats;
    List<String> names = new ArrayList<>(List.of(AUTO));
    for (FormatSettings format : formats) {
      names.addAll(format.names());
    }
    this.formatName =
        installed.value(
            "source.format",
            oneOf(names.toArray(new String[0])),
            AUTO,
            """
            The format of the files. `auto` detects it for each file, except for `regex` and
            `protobuf`, which their own keys imply. Compression, zip and tar are always
            detected.""");
  }

  List<KeyGroup> groups() {
    List<KeyGroup> groups = new ArrayList<>(List.of(installed, KEYS));
    for (FormatSettings format : formats) {
      format.key().ifPresent(own -> groups.add(own.declared()));
    }
    return groups;
  }

  ReadSettings read(YamlSection root, LocalTimeRules localTimes) {
    Optional<FormatSettings> format = format(root);
    String extra = EXTRA_COLUMNS.get(root);
    Optional<FormatSettings.OwnKey> own =
        format.flatMap(FormatSettings::key).filter(one -> one.key().isSet(root));
    return new ReadSettings(
        format.map(FormatSettings::name).orElse(AUTO),
        TIME_FORMAT.get(root).orElse(null),
        DELIMITER.get(root).orElse(null),
        HEADER.get(root).orElse(null),
        QUOTES.get(root).orElse(null),
        ENCODING.get(root).orElse(null),
        NULL_MARKER.get(root).orElse(null),
        DECIMAL_MARK.get(root).orElse(null),
        extra.equals("ignore"),
        SCHEMAS.find(root).map(folder -> folder.normalize().toString()).orElse(null),
        ESCAPES.get(root).equals("backslash"),
        own.map(one -> ReadSettings.optionOf(one.key().name(), one.reader().apply(root)))
            .orElse(Map.of()),
        MAX_EXPANSION.find(root).orElse(null),
        true,
        localTimes,
        extra.equals("add"),
        own.isPresent() && own.get().key().name().equals("records"));
  }

  /** Returns the format that is named, or that its own key implies. Empty means any. */
  private Optional<FormatSettings> format(YamlSection root) {
    String name = formatName.get(root);
    FormatSettings format =
        formats.stream().filter(one -> one.names().contains(name)).findFirst().orElse(null);
    List<FormatSettings> byKey = new ArrayList<>(formats);
    byKey.sort(Comparator.comparing(one -> one.key().map(own -> own.key().name()).orElse("")));
    for (FormatSettings owner : byKey) {
      FormatSettings.OwnKey own = owner.key().orElse(null);
      if (own != null && own.key().isSet(root)) {
        if (format != null && !format.equals(owner) && !format.isContainer()) {
          throw own.key()
              .error(
                  root,
                  "source."
                      + own.key().name()
                      + " is for the format "
                      + owner.name()
                      + ", not "
                      + format.name()
                      + ".");
        }
        format = owner;
      } else if (own != null && own.required() && owner.equals(format)) {
        throw formatName.error(
            root, "source.format " + owner.name() + " needs source." + own.key().name() + ".");
      }
    }
    return Optional.ofNullable(format);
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
}
