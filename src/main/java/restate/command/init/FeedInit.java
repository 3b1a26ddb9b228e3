package restate.command.init;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.config.Address;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.Format;
import restate.format.catalog.Formats;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.ReadSpec;
import restate.rows.folder.FolderFields;
import restate.storage.FileEntry;
import restate.storage.Storage;

/** Drafts a configuration from a landing folder, or from one of its files. */
final class FeedInit {
  private static final int SAMPLED_FILES = 60;
  private static final int SAMPLED_RECORDS = 300_000;

  private static final int LONGEST_NAME = 40;

  private final Init init;
  private final Init.Request request;
  private final ConfigurationDraft draft;

  FeedInit(Init init, Init.Request request, ConfigurationDraft draft) {
    this.init = init;
    this.request = request;
    this.draft = draft;
  }

  void write(Storage storage, Address address) {
    Optional<FileEntry> folder = storage.open(address).stat().filter(FileEntry::isFolder);
    FileEntry start = folder.orElseGet(() -> storage.existingFile(address));
    Address landing = request.landing().orElse(start.isFolder() ? address : address.parent());
    SourceKeys given = request.sourceKeys();
    FeedFiles files =
        FeedFiles.of(start, storage.open(landing), given.parse().source(), request.file());
    FileNaming naming = new FileNaming(files.all().keySet(), given);
    Map<String, FileEntry> sampled =
        start.isFolder()
            ? files.sample(naming::mayHaveTime, SAMPLED_FILES)
            : FeedFiles.spread(files.all(), SAMPLED_FILES);

    SourceKeys keys = FormatSurvey.find(sampled, given);
    FeedSample sample = sample(sampled, keys);
    checkUsable(sample, sampled.keySet().iterator().next(), start.isFolder());

    EventTimeSurvey survey = new EventTimeSurvey(sample, keys);
    Optional<ChangeRecords> changes = ChangeRecords.in(sample);
    List<EventTime> candidates =
        changes
            .map(known -> known.candidates(survey))
            .orElseGet(() -> FormatSurvey.ownFirst(survey.candidates(), sampled, keys));
    List<EventTime> asked = request.eventTime().map(survey::named).orElse(List.of());
    List<EventTime> bare =
        likeliestReadings(asked.isEmpty() ? unasked(sample, survey, candidates) : asked, naming);
    SourceKeys named = naming.addTo(keys, bare.get(0).medians());
    EventTimeParts parts =
        new EventTimeParts(sample, survey, named, sampled, given.has("delimiter"));
    List<EventTime> readings = completed(bare, parts, asked.isEmpty(), naming);
    EventTime time = readings.get(0);
    checkNotInDoubt(sample, asked.isEmpty() ? candidates : List.of(), time, parts, naming);
    Optional<String> format = readings.size() == 1 ? time.format() : Optional.empty();
    String timeName = asked.isEmpty() ? request.nameOfEventTime() : Init.EVENT_TIME;
    Predicate<String> isTime = field -> format.isPresent() && survey.fits(field, format.get());
    ColumnDrafts columns = new ColumnDrafts(sample, time, timeName, isTime);
    if (start.isFolder() && hasNoSchema(sample)) {
      columns.addRest();
    }

    draft.comment("From " + start.name() + ": " + sample.describe() + ".");
    writeTable(landing);
    writeEventTime(columns.eventColumn(), time, candidates, !asked.isEmpty());
    columns.writeTo(draft);
    changes.ifPresent(known -> known.offerTo(draft, columns, time));
    request.layout().filter(LayoutName::hasOwnFiles).ifPresent(this::offerOwnPlace);
    init.writeTableKeys(
        request.grain().orElse(Grain.HOUR), request.layout().orElse(LayoutName.DEFAULT));
    SourceKeys found =
        parts.addZoneTo(
            naming.addTo(
                FileWidths.addTo(FormatSurvey.pinned(keys, sample), sample), time.medians()),
            time);
    writeSource(
        format.map(text -> found.found("time-format", text, "of " + time.spelling())).orElse(found),
        files);
    warn(sample, readings, naming);

    TrialRead.warnings(
            Configuration.draft(draft.text(), keys.base(), Formats.ALL),
            files,
            Maps.filterKeys(sampled, sample.keptRecords()::containsKey))
        .forEach(draft::warn);
  }

  /** A folder's date is a field only if the records have just a time of day, which it completes. */
  private FeedSample sample(Map<String, FileEntry> files, SourceKeys keys) {
    ReadSpec readSpec = keys.parse().readSpec();
    FeedSample sample = FeedSample.of(files, readSpec, SAMPLED_RECORDS);
    if (!new EventTimeSurvey(sample, keys).candidates().isEmpty()) {
      return sample;
    }
    FeedSample dated =
        FeedSample.of(files, readSpec, SAMPLED_RECORDS, FolderFields::withoutTimesButDates);
    EventTimeSurvey survey = new EventTimeSurvey(dated, keys);
    return request.eventTime().map(survey::named).orElseGet(survey::candidates).stream()
            .anyMatch(EventTime::joined)
        ? dated
        : sample;
  }

  private static boolean hasNoSchema(FeedSample sample) {
    return sample.dialects().stream()
        .flatMap(dialect -> Formats.named(dialect.format()).stream())
        .anyMatch(format -> format.has(Format.Trait.SCHEMALESS));
  }

  private void writeTable(Address landing) {
    if (request.table().isPresent()) {
      draft.set("table", request.table().get(), "");
    } else {
      draft.guess("table", Init.USUAL_TABLE, "--table was not given");
    }
    draft.set("landing", request.relative(landing), "");
  }

  private void offerOwnPlace(LayoutName layout) {
    draft.offer("location: table", "the table's folder; by default, the catalog chooses it");
    if (layout.hidesPartitions()) {
      draft.offer("partition-by: [country]", "columns to partition by, after the event time");
    } else {
      draft.offer(
          "partition-by: [{name: dt, time: yyyy-MM-dd}]",
          "by default, four keys that spell the event hour");
    }
  }

  private void writeSource(SourceKeys keys, FeedFiles files) {
    String sidecars = String.join(",", files.sidecars());
    init.writeSource(
        sidecars.isEmpty() ? keys : keys.guessed("ignore", sidecars, "such files hold no events"));
    if (files.hasSuccessMarkers()) {
      draft.offer(
          "  ready-marker: _SUCCESS", "the producer writes it; this makes each folder wait for it");
    }
  }

  /** With a header, a name that was asked for must be a field. Without one, it names the column. */
  private List<EventTime> unasked(
      FeedSample sample, EventTimeSurvey survey, List<EventTime> candidates) {
    boolean unknown = request.eventTime().isPresent() && sample.isNamed();
    List<EventTime> found = candidates.isEmpty() ? survey.named(Init.EVENT_TIME) : candidates;
    if (unknown || found.isEmpty()) {
      Stream<String> fields =
          Stream.concat(
              candidates.stream().map(EventTime::spelling),
              sample.fields().stream().map(FeedSample.Field::name));
      throw Init.noEventTime(
          unknown ? request.eventTime() : Optional.empty(),
          fields.map(field -> Ascii.truncate(field, LONGEST_NAME, "...")).distinct().toList(),
          unknown
              ? ""
              : survey.nearMiss().map(fault -> "\n" + Wording.printable(fault) + ".").orElse("")
                  + "\nFor times in an unusual form, add: --source time-format=PATTERN\n"
                  + "If only the files' names have the time, add: --event-time '$file'\n"
                  + (hasNoSchema(sample)
                      ? "If the events are in an array, add: --source records=PATH"
                      : "If the lines are not delimited, add a pattern such as: --source 'line-pattern=(?<event_time>\\S+) (?<message>.*)'"));
    }
    return found;
  }

  /** Adds each part of the time that another field holds. */
  private static List<EventTime> completed(
      List<EventTime> readings, EventTimeParts parts, boolean mayReplace, FileNaming naming) {
    List<EventTime> more = parts.extended(readings.get(0), mayReplace);
    return more.isEmpty()
        ? readings
        : completed(
            likeliestReadings(more, naming), parts, mayReplace && more.get(0).joined(), naming);
  }

  /** Asks for what would otherwise give wrong times that no load could notice. */
  private void checkNotInDoubt(
      FeedSample sample,
      List<EventTime> candidates,
      EventTime time,
      EventTimeParts parts,
      FileNaming naming) {
    List<String> rivals =
        candidates.stream()
            .filter(
                other ->
                    other.rank() >= time.rank()
                        && naming.distance(other.medians()) <= naming.distance(time.medians()))
            .map(EventTime::spelling)
            .distinct()
            .toList();
    if (!sample.isNamed() && rivals.size() > 2) {
      throw new Failure(
          ErrorCode.USAGE,
          "Several fields hold times, and no header says which is the event's: "
              + Wording.some(rivals)
              + ". Choose it with: --event-time "
              + rivals.get(0));
    }
    Optional<String> digits = parts.doubtfulFraction(time);
    if (digits.isPresent()) {
      throw new Failure(
          ErrorCode.USAGE,
          "The digits in "
              + digits.get()
              + " may be the time's fraction of a second, or a field of their own. For a fraction, add: --event-time "
              + time.spelling()
              + ","
              + digits.get()
              + "\nFor a field, add: --source delimiter=,");
    }
    SourceKeys given = request.sourceKeys();
    Optional<Long> ahead = naming.hoursAhead(time.medians());
    if (ahead.isPresent()
        && time.medians().size() > 1
        && !given.has("zone")
        && !given.has("name-zone")
        && parts.isLocal(time)) {
      throw new Failure(
          ErrorCode.USAGE,
          "The times have no zone, and as UTC they are about "
              + Wording.count(ahead.get(), "hour")
              + " later than their files' names. Say which zones they are in, as in:"
              + " --source zone=Europe/Berlin --source name-zone=UTC");
    }
  }

  /** Returns the formats of the best candidate that agree best with the files' names. */
  private static List<EventTime> likeliestReadings(List<EventTime> ranked, FileNaming naming) {
    Map<Integer, List<EventTime>> byDistance =
        ranked.stream()
            .filter(reading -> reading.paths().equals(ranked.get(0).paths()))
            .collect(groupingBy(reading -> naming.distance(reading.medians())));
    return requireNonNull(byDistance.get(Collections.min(byDistance.keySet())));
  }

  private void writeEventTime(
      String column, EventTime time, List<EventTime> candidates, boolean asked) {
    List<String> others =
        candidates.stream()
            .map(EventTime::spelling)
            .distinct()
            .filter(other -> !other.equals(time.spelling()))
            .toList();
    String rest = others.isEmpty() ? "" : "other candidates: " + Wording.some(others);
    String from = "from " + time.spelling();
    if (asked || time.spelling().equals(Init.EVENT_TIME)) {
      draft.set("event-time", column, rest);
    } else if (others.isEmpty()) {
      draft.guess("event-time", column, from + ", the only time found");
    } else if (time.spelling().matches("column_[0-9,].*")) {
      draft.guess("event-time", column, from + ", the first time in the row; " + rest);
    } else {
      draft.guess("event-time", column, from + ", the likeliest time of the event itself; " + rest);
    }
  }

  private void warn(FeedSample sample, List<EventTime> readings, FileNaming naming) {
    if (readings.size() > 1) {
      draft.warn(
          "The sample does not settle the order of day and month. Set source.time-format to one of: "
              + readings.stream()
                  .flatMap(reading -> reading.format().stream())
                  .map(Wording::quoted)
                  .collect(joining(", ")));
    }
    Optional<Long> ahead = naming.hoursAhead(readings.get(0).medians());
    if (ahead.isPresent()) {
      draft.warn(
          "Rows are about "
              + Wording.count(ahead.get(), "hour")
              + " later than their files' names. If the names or the times are not in UTC, set source.name-zone or source.zone.");
    }
    for (Map.Entry<String, String> file : Iterables.limit(sample.unreadable().entrySet(), 3)) {
      draft.warn("A load would refuse " + file.getKey() + ": " + file.getValue() + ".");
    }
    for (Map.Entry<String, Long> file : Iterables.limit(sample.undecodable().entrySet(), 1)) {
      draft.warn(
          file.getKey() + ", line " + file.getValue() + " is not UTF-8; see source.encoding.");
    }
  }

  private void checkUsable(FeedSample sample, String first, boolean isFolder) {
    String why = isFolder && sample.records() > 0 ? null : sample.unreadable().get(first);
    Long line = sample.undecodable().get(first);
    if (why == null && line != null && !request.sourceKeys().has("encoding")) {
      why = "line " + line + " is not UTF-8, so the table needs source.encoding";
    }
    if (why != null) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          Wording.printable(first)
              + ": "
              + why
              + "."
              + (why.contains("source.encoding")
                  ? "\nTo have init write that key: restate init --encoding NAME, such as windows-1252"
                  : "")
              + adviceOfFormats(why));
    }
    int fields = !isFolder && !sample.hasFields(first) ? 0 : sample.fields().size();
    if (fields == 0 || fields > FeedSample.MOST_FIELDS) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          Wording.printable(first)
              + " has "
              + Wording.count(fields, "field")
              + ". Choose a sample with 1 to "
              + Wording.number(FeedSample.MOST_FIELDS)
              + ".");
    }
  }

  private static String adviceOfFormats(String refusal) {
    return Formats.ALL.stream()
        .flatMap(format -> format.initAdvice(refusal).stream())
        .map(advice -> "\n" + advice)
        .collect(joining());
  }
}
