package restate.command.init;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.archive.landing.FileNames;
import restate.model.Dialect;
import restate.model.PeriodId;
import restate.rows.timeparts.DetachedPart;
import restate.rows.timeparts.DetachedPart.Kind;
import restate.rows.timeparts.DetachedPart.Verdict;
import restate.rows.timeparts.TimePartSurvey;
import restate.rows.timeparts.TimedRecord;
import restate.storage.FileEntry;

/** Completes an event time with the parts of it that other fields hold, such as its zone. */
final class EventTimeParts {
  private final FeedSample sample;
  private final EventTimeSurvey survey;
  private final SourceKeys keys;
  private final Map<String, FileEntry> files;
  private final boolean mayBeCut;

  /** The keys must give the files their periods. A given delimiter cuts no time in two. */
  EventTimeParts(
      FeedSample sample,
      EventTimeSurvey survey,
      SourceKeys keys,
      Map<String, FileEntry> files,
      boolean delimiterGiven) {
    this.mayBeCut = !sample.isNamed() && !delimiterGiven;
    this.sample = sample;
    this.survey = survey;
    this.keys = keys;
    this.files = files;
  }

  /**
   * Returns the readings of the time with one more part, or none if it lacks none. A part that is
   * in doubt is left for the load to refuse.
   *
   * @param mayReplace whether a field with the same time in UTC may take its place
   */
  List<EventTime> extended(EventTime time, boolean mayReplace) {
    for (DetachedPart part : parts(time)) {
      boolean replaces = part.kind() == Kind.UTC_TIME;
      boolean allowed =
          replaces ? mayReplace && part.changesTimes() : part.kind() != Kind.FRACTION || mayBeCut;
      if (allowed && part.verdict() == Verdict.BELONGS && !part.field().isEmpty()) {
        List<List<String>> paths = new ArrayList<>(replaces ? List.of() : time.paths());
        paths.add(part.field());
        List<EventTime> readings = survey.readings(paths, !replaces);
        if (!readings.isEmpty()) {
          return readings;
        }
      }
    }
    return List.of();
  }

  /** Returns the nameless field that may as well be the time's fraction as a number, if any. */
  Optional<String> doubtfulFraction(EventTime time) {
    return parts(time).stream()
        .filter(
            part -> mayBeCut && part.kind() == Kind.FRACTION && part.verdict() == Verdict.DOUBTFUL)
        .flatMap(part -> part.field().stream())
        .findFirst();
  }

  /** Adds the zone if the sample shows the times to be in UTC, as a single file may not. */
  SourceKeys addZoneTo(SourceKeys others, EventTime time) {
    List<DetachedPart> parts = parts(time);
    Optional<DetachedPart> unused = parts.stream().filter(DetachedPart::changesTimes).findFirst();
    if (unused.isEmpty() || parts.stream().anyMatch(DetachedPart::isNeeded)) {
      return others;
    }
    String field = String.join(".", unused.get().field());
    return others.guessed("zone", "UTC", "the times fit the files' names without " + field);
  }

  /** Returns true if the sampled times give no zone of their own. */
  boolean isLocal(EventTime time) {
    return records(time).stream().anyMatch(record -> record.isLocal() && !record.isDate());
  }

  private List<DetachedPart> parts(EventTime time) {
    TimePartSurvey parts =
        new TimePartSurvey(
            time.paths(), sample.isNamed(), keys.parse().readSpec(), survey.parserOf(time));
    records(time).forEach(parts::add);
    return parts.parts();
  }

  private List<TimedRecord> records(EventTime time) {
    FileNames names = new FileNames(keys.parse().source());
    List<TimedRecord> records = new ArrayList<>();
    for (Map.Entry<String, List<Map<String, @Nullable Object>>> file :
        sample.keptRecords().entrySet()) {
      Optional<PeriodId> period =
          names.period(file.getKey(), requireNonNull(files.get(file.getKey())));
      for (Map<String, @Nullable Object> record : file.getValue()) {
        TimedRecord.of(TimedRecord.leaves(record), time.paths(), survey.parserOf(time), period)
            .ifPresent(timed -> records.add(timed.withTail(tail(record, time))));
      }
    }
    return records;
  }

  /** Puts together again the start of what follows the time in a delimited line. */
  private String tail(Map<String, @Nullable Object> record, EventTime time) {
    String last = time.paths().get(time.paths().size() - 1).get(0);
    List<Dialect.Delimiting> delimitings = sample.delimitings();
    if (delimitings.isEmpty()) {
      return "";
    }
    return record.entrySet().stream()
        .dropWhile(field -> !field.getKey().equals(last))
        .skip(1)
        .limit(2)
        .map(field -> delimitings.get(0).delimiter() + Objects.toString(field.getValue(), ""))
        .collect(joining());
  }
}
