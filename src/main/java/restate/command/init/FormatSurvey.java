package restate.command.init;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.format.catalog.Formats;
import restate.format.record.BadFileException;
import restate.format.text.FeedTrial;
import restate.format.text.Line;
import restate.format.text.TextFile;
import restate.format.text.TextFormat;
import restate.model.Dialect;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.rows.infer.FieldWords;
import restate.rows.timeparts.CutFractions;
import restate.storage.FileEntry;

/**
 * Finds the format and dialect of a feed, by letting each format try keys on a few of its files.
 */
final class FormatSurvey implements FeedTrial {
  private static final int FILES = 4;
  private static final int RECORDS = 8_000;
  private static final Pattern CLOCK_AND_REST = Pattern.compile("(:\\d\\d:\\d\\d)(?!\\.)(.*)");

  private final Map<String, FileEntry> files;
  private final SourceKeys keys;
  private final Supplier<FeedSample> sample;
  private final Supplier<List<EventTime>> times;
  private final Supplier<List<String>> lines = Suppliers.memoize(this::readLines);

  private FormatSurvey(Map<String, FileEntry> files, SourceKeys keys) {
    this.files = files;
    this.keys = keys;
    this.sample = Suppliers.memoize(() -> ownFields(files, keys));
    this.times = Suppliers.memoize(() -> new EventTimeSurvey(sample.get(), keys).candidates());
  }

  /** Returns the given keys, with those added that the files cannot be read without. */
  static SourceKeys find(Map<String, FileEntry> files, SourceKeys given) {
    FeedTrial plain = new FormatSurvey(FeedFiles.spread(files, FILES), given);
    Map<Certainty, FeedTrial> suggested = new EnumMap<>(Certainty.class);
    for (TextFormat format : Formats.TEXT) {
      if (!suggested.containsKey(Certainty.CERTAIN)) {
        format.suggest(plain).ifPresent(one -> suggested.putIfAbsent(one.certainty(), one.trial()));
      }
    }
    return ((FormatSurvey) suggested.values().stream().findFirst().orElse(plain)).keys;
  }

  /** A time around the records is their event time only if they have none themselves. */
  static List<EventTime> ownFirst(
      List<EventTime> candidates, Map<String, FileEntry> files, SourceKeys keys) {
    if (!keys.has("records")) {
      return candidates;
    }
    List<String> own =
        ownFields(files, keys).fields().stream().map(FeedSample.Field::name).toList();
    List<EventTime> inRecords =
        candidates.stream().filter(time -> own.contains(time.paths().get(0).get(0))).toList();
    return inRecords.isEmpty() ? candidates : inRecords;
  }

  /** Samples the records without the fields around them. */
  private static FeedSample ownFields(Map<String, FileEntry> files, SourceKeys keys) {
    ReadSpec readSpec = keys.parse().readSpec();
    return FeedSample.of(
        files, readSpec.withSettings(readSpec.read().withoutEnvelopeFields()), RECORDS);
  }

  /** Adds the format and the delimiter, if all the sampled files agree on them. */
  static SourceKeys pinned(SourceKeys keys, FeedSample sample) {
    List<String> formats = sample.dialects().stream().map(Dialect::format).distinct().toList();
    List<String> delimiters =
        sample.delimitings().stream()
            .map(delimiting -> Dialect.Delimiting.nameOf(delimiting.delimiter()))
            .distinct()
            .toList();
    // The format of a landed stream's files is not that of its records.
    if (formats.size() != 1 || sample.keptRecords().keySet().stream().anyMatch(Formats::isLanded)) {
      return keys;
    }
    SourceKeys withFormat =
        keys.found("format", formats.get(0), "of every sampled file; compression is detected");
    return delimiters.size() == 1 && sample.fields().size() > 1
        ? withFormat.found(
            "delimiter",
            delimiters.get(0),
            sample.isNamed() ? "the files have a header" : "the files have no header")
        : withFormat;
  }

  @Override
  public boolean has(String key) {
    return keys.has(key);
  }

  @Override
  public FeedTrial found(String key, Object value, String why) {
    return new FormatSurvey(files, keys.found(key, value, why));
  }

  @Override
  public FeedTrial guessed(String key, Object value, String why) {
    return new FormatSurvey(files, keys.guessed(key, value, why));
  }

  @Override
  public ReadSettings settings() {
    return keys.parse().readSpec().read();
  }

  @Override
  public Collection<String> paths() {
    return files.keySet();
  }

  @Override
  public Optional<TextFile> firstText() {
    return asText(files.values().iterator().next(), Function.identity());
  }

  @Override
  public List<String> lines() {
    return lines.get();
  }

  @Override
  public String recordsWithEscapes() {
    return sample.get().recordsWithEscapes();
  }

  @Override
  public boolean isPlainText() {
    return sample.get().dialects().stream()
        .allMatch(dialect -> dialect.format().equals(Formats.DEFAULT_TEXT.name()));
  }

  @Override
  public List<Dialect.Delimiting> delimitings() {
    return sample.get().delimitings();
  }

  @Override
  public List<String> fields() {
    return Lists.transform(sample.get().fields(), FeedSample.Field::name);
  }

  @Override
  public boolean isNamed() {
    return sample.get().isNamed();
  }

  @Override
  public long records() {
    return sample.get().records();
  }

  @Override
  public double brokenShare() {
    return sample.get().brokenShare();
  }

  @Override
  public boolean hasRefusedFiles() {
    return !sample.get().unreadable().isEmpty();
  }

  @Override
  public boolean hasTimes() {
    return !times.get().isEmpty();
  }

  @Override
  public boolean hasEventTimes() {
    return hasTimes() && times.get().get(0).rank() >= FieldWords.rank(List.of("created_at"));
  }

  @Override
  public boolean hasOnlyDeliveryTimes() {
    int delivery = FieldWords.rank(List.of("sent_at_utc"));
    return hasTimes()
        && times.get().stream().allMatch(time -> time.rank() > 0 && time.rank() <= delivery);
  }

  @Override
  public boolean namesATime() {
    return fields().stream().anyMatch(FieldWords::suggestsTime);
  }

  @Override
  public boolean hasCommaFractions() {
    CutFractions fractions = new CutFractions();
    for (String line : lines()) {
      Matcher clock = CLOCK_AND_REST.matcher(line);
      if (clock.find()) {
        fractions.add(clock.group(1), clock.group(2).matches(",\\d+,.*") ? "" : clock.group(2));
      }
    }
    return fractions.areFound();
  }

  private List<String> readLines() {
    return files.values().stream()
        .flatMap(file -> asText(file, text -> text.firstLines(RECORDS / files.size())).stream())
        .flatMap(List::stream)
        .filter(line -> line.problem() == null)
        .map(Line::text)
        .toList();
  }

  private <T> Optional<T> asText(FileEntry file, Function<TextFile, T> reading) {
    try {
      return Optional.of(
          reading.apply(Formats.text(InputFile.of(file, ReadHints.NONE), settings())));
    } catch (BadFileException notText) {
      return Optional.empty();
    }
  }
}
