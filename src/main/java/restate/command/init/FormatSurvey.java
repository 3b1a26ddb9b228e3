package restate.command.init;

import com.google.common.collect.Lists;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.format.csv.Separator;
import restate.format.json.JsonFormat;
import restate.format.kafka.KafkaFile;
import restate.format.record.BadFileException;
import restate.format.text.BackslashEscapes;
import restate.format.text.TextFile;
import restate.model.Dialect;
import restate.model.NamedGroupPattern;
import restate.model.ReadSettings.Format;
import restate.storage.FileEntry;

/** Finds the format and dialect of a feed, by reading the top of a few files in several ways. */
final class FormatSurvey {
  private static final int TRIAL_FILES = 4;
  private static final int TRIAL_RECORDS = 8_000;
  private static final Set<String> WRAPPERS = Set.of("records", "logevents", "events", "batch");
  private static final Pattern SPARK_NAME =
      Pattern.compile("(?:.*/)?part-[0-9]{5}-[-0-9a-f]{36}[-.]c[0-9]{3}\\.csv.*");
  private static final Pattern DOUBLED_QUOTE = Pattern.compile("[^,;|\t\n\\\\\"]\"\"");

  private static final Pattern QUOTED_BACKSLASH = Pattern.compile("(?m)(?:^|,)\"[^\"\\\\\n]*+\\\\");

  private final Map<String, FileEntry> files;

  /** Some keys, and what the files look like with them. */
  private record Trial(SourceKeys keys, FeedSample sample, List<EventTime> times) {
    boolean is(Format format) {
      return !sample.dialects().isEmpty()
          && sample.dialects().stream().allMatch(dialect -> dialect.format() == format);
    }

    boolean isSplitAt(char delimiter) {
      return delimitings().anyMatch(delimiting -> delimiting.delimiter() == delimiter);
    }

    Stream<Dialect.Delimiting> delimitings() {
      return sample.dialects().stream().flatMap(dialect -> Stream.ofNullable(dialect.delimiting()));
    }

    boolean isBetterThan(Trial other) {
      return !times.isEmpty()
          && (other.times.isEmpty() || sample.brokenShare() < other.sample.brokenShare());
    }
  }

  FormatSurvey(Map<String, FileEntry> sample) {
    this.files = FeedFiles.spread(sample, TRIAL_FILES);
  }

  /** Returns the given keys, with those added that the files cannot be read without. */
  SourceKeys find(SourceKeys given) {
    Trial plain = attempt(given);
    Format format = given.parse().readSpec().read().format();
    if (format == Format.AUTO || format == Format.JSONL) {
      Optional<Trial> wrapped = given.has("records") ? Optional.empty() : unwrapped(plain);
      if (wrapped.isPresent()) {
        return wrapped.get().keys();
      }
    }
    boolean delimited = plain.is(Format.DELIMITED) || plain.sample().dialects().isEmpty();
    if (!delimited || (format != Format.AUTO && format != Format.DELIMITED)) {
      return given;
    }
    return delimitedOrLog(given, plain, format);
  }

  private SourceKeys delimitedOrLog(SourceKeys given, Trial plain, Format format) {
    boolean mayBeLog = format == Format.AUTO && !given.has("delimiter");
    SourceKeys regex = given.found("format", "regex", "");
    List<String> lines = mayBeLog ? lines(regex) : List.of();
    Optional<String> time = LogPatterns.leadingTime(lines);
    Optional<SourceKeys> message =
        time.map(
                start ->
                    regex.guessed(
                        "line-pattern",
                        start + LogPatterns.MESSAGE,
                        "each line is a time and a message"))
            .filter(this::fitsMost);
    if (mayBeLog) {
      Optional<SourceKeys> known =
          Stream.of(
                  regex.found(
                      "line-pattern", NamedGroupPattern.COMBINED, "the log of Apache and nginx"),
                  regex
                      .found("line-pattern", LogPatterns.S3_ACCESS, "the access log of S3")
                      .found("null-marker", "-", ""))
              .filter(this::fitsMost)
              .findFirst()
              .or(
                  () ->
                      message.filter(
                          any ->
                              fitsMost(
                                  regex.found(
                                      "line-pattern",
                                      time.orElseThrow() + LogPatterns.PROGRAM_MESSAGE,
                                      ""))));
      if (known.isPresent()) {
        return known.get();
      }
    }
    boolean cutsTimes =
        plain.isSplitAt(',') && !plain.sample().isNamed() && LogPatterns.haveCommaFractions(lines);
    Trial best =
        withLoneHeaderAsRow(
            withEscapes(cutsTimes ? attempt(given.found("delimiter", "tab", "")) : plain));
    for (boolean quotes : List.of(true, false)) {
      Trial spaced =
          withEscapes(
              attempt(
                  given
                      .found("delimiter", "space", "")
                      .found("quotes", quotes, "")
                      .guessed("null-marker", "-", "as in most logs that spaces delimit")));
      if (spaced.sample().brokenShare() <= 0.1
          && spaced.sample().fields().size() > 2
          && spaced.isBetterThan(best)) {
        return spaced.keys();
      }
    }
    return best.times().isEmpty() ? message.orElse(best.keys()) : best.keys();
  }

  /** A line of words that only one file starts with, and that names no time, is a bad row. */
  private Trial withLoneHeaderAsRow(Trial trial) {
    boolean lone =
        trial.delimitings().count() > 1
            && trial.delimitings().filter(delimiting -> delimiting.headerLine() > 0).count() == 1
            && trial.sample().fields().stream()
                .map(FeedSample.Field::name)
                .noneMatch(FieldWords::suggestsTime);
    return lone
        ? attempt(trial.keys().found("header", false, "most files start with a row"))
        : trial;
  }

  private List<String> lines(SourceKeys regex) {
    SourceKeys whole = regex.found("line-pattern", "(?<" + LogPatterns.LINE + ">.*)", "");
    return FeedSample.of(files, whole.parse().readSpec(), TRIAL_RECORDS)
        .keptRecords()
        .values()
        .stream()
        .flatMap(List::stream)
        .map(record -> String.valueOf(record.get(LogPatterns.LINE)))
        .toList();
  }

  private boolean fitsMost(SourceKeys keys) {
    return FeedSample.of(files, keys.parse().readSpec(), TRIAL_RECORDS).brokenShare() < 0.5;
  }

  /** Adds the format and the delimiter, if all the sampled files agree on them. */
  static SourceKeys pinned(SourceKeys keys, FeedSample sample) {
    List<Format> formats = sample.dialects().stream().map(Dialect::format).distinct().toList();
    List<String> delimiters =
        sample.dialects().stream()
            .flatMap(dialect -> Stream.ofNullable(dialect.delimiting()))
            .map(delimiting -> new Separator(delimiting.delimiter(), false).toString())
            .distinct()
            .toList();
    // Kafka's files are Avro, whatever format their values have.
    if (formats.size() != 1
        || sample.keptRecords().keySet().stream().anyMatch(KafkaFile::isLanded)) {
      return keys;
    }
    SourceKeys withFormat =
        keys.found(
            "format",
            Wording.label(formats.get(0)),
            "of every sampled file; compression is detected");
    return delimiters.size() == 1 && sample.fields().size() > 1
        ? withFormat.found(
            "delimiter",
            delimiters.get(0),
            sample.isNamed() ? "the files have a header" : "the files have no header")
        : withFormat;
  }

  private Trial attempt(SourceKeys keys) {
    FeedSample sample = FeedSample.of(files, keys.parse().readSpec(), TRIAL_RECORDS);
    return new Trial(keys, sample, new EventTimeSurvey(sample, keys).candidates());
  }

  /**
   * An array holds the records if its elements have times, and the object around it is no event.
   */
  private Optional<Trial> unwrapped(Trial plain) {
    List<String> paths;
    try {
      TextFile text =
          new TextFile(
              InputFile.of(files.values().iterator().next(), ReadHints.NONE),
              plain.keys().parse().readSpec().read());
      paths = text.head().stripLeading().startsWith("{") ? JsonFormat.arrayPaths(text) : List.of();
    } catch (BadFileException notText) {
      return Optional.empty();
    }
    boolean oneEach = plain.sample().records() <= files.size();
    boolean isEvent =
        !plain.times().isEmpty()
            && (!oneEach || plain.times().get(0).rank() >= FieldWords.rank(List.of("created_at")));
    List<String> fields = Lists.transform(plain.sample().fields(), FeedSample.Field::name);
    Map<String, Trial> arrays = new LinkedHashMap<>();
    Stream.concat(paths.stream(), fields.stream().filter(FormatSurvey::isWrapper))
        .filter(path -> !isEvent || isWrapper(path))
        .distinct()
        .limit(10)
        .forEach(
            path ->
                arrays.put(
                    path,
                    attempt(plain.keys().guessed("records", path, whatIsLeft(fields, path)))));
    arrays.values().removeIf(trial -> trial.times().isEmpty());
    if (arrays.size() > 1) {
      throw new Failure(
          ErrorCode.USAGE,
          "The files have events in several arrays: "
              + Wording.some(arrays.keySet())
              + ". A table takes one. Choose it with: --source records=NAME");
    }
    return arrays.values().stream().findFirst();
  }

  private static boolean isWrapper(String path) {
    return WRAPPERS.contains(path.toLowerCase(Locale.ROOT));
  }

  private static String whatIsLeft(List<String> fields, String path) {
    List<String> others =
        fields.stream().filter(field -> !(path + ".").startsWith(field + ".")).toList();
    return "the array that holds the events"
        + (others.isEmpty() ? "" : "; these are not loaded: " + Wording.some(others));
  }

  /** Turns escapes on only where the files show that their backslashes are not mere text. */
  private Trial withEscapes(Trial plain) {
    String lines = plain.sample().linesWithEscapes();
    boolean spark =
        files.keySet().stream().allMatch(path -> SPARK_NAME.matcher(path).matches())
            && !DOUBLED_QUOTE.matcher(lines).find()
            && !QUOTED_BACKSLASH.matcher(lines.replace("\\\\", "").replace("\\\"", "")).find();
    if (plain.keys().has("escapes")
        || (!spark && !lines.contains("\\") && plain.sample().unreadable().isEmpty())) {
      return plain;
    }
    SourceKeys keys =
        spark
            ? plain
                .keys()
                .guessed("escapes", "backslash", "the names are Spark's, and this is its default")
                .found("quotes", true, "as Spark writes")
            : plain
                .keys()
                .guessed("escapes", "backslash", "the files have escapes such as \\\" or \\\\");
    Trial escaped = attempt(keys);
    boolean noWorse = escaped.sample().brokenShare() <= plain.sample().brokenShare();
    if (!escaped.isBetterThan(plain) && !(noWorse && (spark || isDump(lines)))) {
      return plain;
    }
    List<Boolean> quotes =
        escaped
            .delimitings()
            .flatMap(delimiting -> Stream.ofNullable(delimiting.quotes()))
            .distinct()
            .toList();
    return quotes.size() != 1
        ? escaped
        : new Trial(
            keys.found(
                "quotes",
                quotes.get(0),
                quotes.get(0) ? "backslashes escape only inside them" : "as databases write"),
            escaped.sample(),
            escaped.times());
  }

  /** A database doubles every backslash, writes \N for null, and leaves quotes as they are. */
  private static boolean isDump(String lines) {
    String withoutNulls = lines.replaceAll("(?m)(?<=^|[\t,|;])\\\\N(?=$|[\t,|;])", "");
    boolean marked =
        withoutNulls.length() < lines.length() || (lines.contains("\\\\") && lines.contains("\t"));
    return marked
        && withoutNulls.contains("\\")
        && BackslashEscapes.firstUnknown(withoutNulls).isEmpty()
        && !withoutNulls.replace("\\\\", "").contains("\\\"")
        && !DOUBLED_QUOTE.matcher(lines).find();
  }
}
