package restate.command.init;

import static restate.rows.timeparts.TimedRecord.text;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.FieldNames;
import restate.format.record.JsonValues;
import restate.format.record.TypedValue;
import restate.model.TimePattern;
import restate.model.ZoneNames;
import restate.rows.convert.TimeParser;
import restate.rows.infer.FieldWords;
import restate.rows.timeparts.JoinedTime;
import restate.rows.timeparts.TimedRecord;

/** Finds the fields of a sample that could be the event time, and ranks them. */
final class EventTimeSurvey {

  private static final int SCREENED = 5;
  private static final int MOST_RARE_FIELDS = 50;
  private static final Pattern TIME_OF_DAY =
      Pattern.compile(
          "[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?:\\h?[AaPp][Mm])?(?: ?Z| ?[+-][0-9:]+)?");
  private static final Pattern NUMBER = Pattern.compile("[0-9]+(?:\\.[0-9]+)?(?:[eE]\\+?[0-9]+)?");
  private static final Range<Instant> PLAUSIBLE =
      Range.closedOpen(
          Instant.parse("2000-01-01T00:00:00Z"), Instant.parse("2040-01-01T00:00:00Z"));

  private final FeedSample sample;
  private final SourceKeys keys;
  private final TimeFormats formats;
  private final Map<List<String>, List<Object>> leaves = new LinkedHashMap<>();
  private final int records;

  EventTimeSurvey(FeedSample sample, SourceKeys keys) {
    this.sample = sample;
    this.keys = keys;
    this.formats = new TimeFormats(keys);
    this.records = sample.allKept().size();
    sample.allKept().forEach(record -> TimedRecord.leaves(record).forEach(this::addLeaf));
  }

  /** Returns the candidates, best first. A field that fits two formats is there with each. */
  List<EventTime> candidates() {
    List<EventTime> found = new ArrayList<>();
    // Trying every key would take quadratic time where all differ. A candidate is in half of the
    // records, and a rarer field can only be its alternative.
    Predicate<List<String>> isCommon = path -> 2 * valuesAt(path).size() >= records;
    List<List<String>> common = leaves.keySet().stream().filter(isCommon).toList();
    Stream<List<String>> rare =
        leaves.keySet().stream()
            .filter(isCommon.negate())
            .sorted(
                Comparator.comparing((List<String> path) -> !suggestsTime(path))
                    .thenComparing(path -> -valuesAt(path).size()))
            .limit(MOST_RARE_FIELDS);
    Stream.concat(common.stream(), rare)
        .filter(this::mayBeTime)
        .forEach(path -> found.addAll(readings(List.of(path), false)));

    for (int at = 0; at < common.size(); at++) {
      List<String> time = common.get(at);
      if (isTimeOfDay(time, text(valuesAt(time).get(0)))) {
        List<String> before = common.get(Math.max(at - 1, 0));
        common.stream()
            .filter(date -> !date.equals(time) && belongTogether(date, time, date.equals(before)))
            .forEach(date -> found.addAll(readings(List.of(date, time), true)));
      }
    }
    found.sort(Comparator.comparing(EventTime::rank).reversed());
    if (!found.isEmpty() && found.get(0).filled() < records && !found.get(0).joined()) {
      found.addAll(0, withAlternative(found));
    }
    return found.stream().filter(candidate -> 2 * candidate.filled() >= records).toList();
  }

  /** Returns the readings of a field, a path, or two of those with a comma between them. */
  List<EventTime> named(String wanted) {
    if (wanted.equals(EventTime.FILE)) {
      return List.of(formats.ofNames(sample.keptRecords().keySet()));
    }
    boolean joined = pathOf(wanted).isEmpty();
    List<String> names =
        joined ? Splitter.on(',').trimResults().splitToList(wanted) : List.of(wanted);
    List<List<String>> paths = names.stream().flatMap(name -> pathOf(name).stream()).toList();
    if (joined && (paths.size() < 2 || paths.size() != names.size())) {
      return List.of();
    }
    List<EventTime> readings = readings(paths, joined);
    return readings.isEmpty()
        ? List.of(new EventTime(paths, joined, Optional.empty(), 0, 0, Map.of()))
        : readings;
  }

  /**
   * Returns true if a field holds only times in this format. Numbers also need a name for a time.
   */
  boolean fits(String field, String format) {
    List<Object> values = valuesAt(List.of(field));
    return !values.isEmpty()
        && FieldWords.mayHaveTimes(field, format)
        && values.stream().allMatch(value -> formats.parse(value, format).isPresent());
  }

  /** Says why the first field that is nearly a time in English is none. */
  Optional<String> nearMiss() {
    return leaves.entrySet().stream()
        .flatMap(
            field ->
                TimeParser.faultInEnglish(text(field.getValue().get(0))).stream()
                    .map(
                        fault ->
                            String.join(".", field.getKey())
                                + " is "
                                + Wording.quoted(text(field.getValue().get(0)))
                                + ", "
                                + fault))
        .findFirst();
  }

  TimeParser parserOf(EventTime time) {
    return formats.parser(time.format().orElse(TimeFormats.AUTO));
  }

  private Optional<List<String>> pathOf(String wanted) {
    List<List<String>> paths =
        Stream.concat(
                sample.fields().stream().map(field -> List.of(field.name())),
                leaves.keySet().stream())
            .toList();
    return Stream.<UnaryOperator<String>>of(UnaryOperator.identity(), FieldNames::essence)
        .flatMap(
            form ->
                paths.stream()
                    .filter(path -> form.apply(String.join(".", path)).equals(form.apply(wanted))))
        .findFirst();
  }

  /** A producer that renamed its field leaves two, of which each record has exactly one. */
  private List<EventTime> withAlternative(List<EventTime> ranked) {
    EventTime best = ranked.get(0);
    return ranked.stream()
        .filter(
            other ->
                !other.joined()
                    && other.rank() > 0
                    && other.filled() + best.filled() == records
                    && !other.paths().equals(best.paths()))
        .flatMap(
            other -> readings(List.of(best.paths().get(0), other.paths().get(0)), false).stream())
        .filter(both -> both.filled() == records)
        .limit(1)
        .toList();
  }

  private static boolean isTimeOfDay(List<String> path, String value) {
    return TIME_OF_DAY.matcher(ZoneNames.withoutZone(value)).matches()
        || (value.matches("[0-9]{6}") && suggestsTime(path));
  }

  private boolean belongTogether(List<String> date, List<String> time, boolean adjacent) {
    return !text(valuesAt(date).get(0)).contains(":")
        && date.subList(0, date.size() - 1).equals(time.subList(0, time.size() - 1))
        && (adjacent
            || (sample.isNamed()
                && FieldWords.areAlike(date.get(date.size() - 1), time.get(time.size() - 1))));
  }

  /** Returns the readings of these fields, which are parts to join or else alternatives. */
  List<EventTime> readings(List<List<String>> paths, boolean joined) {
    Map<String, List<Object>> values = new LinkedHashMap<>();
    sample.keptRecords().forEach((file, kept) -> values.put(file, valuesIn(kept, paths, joined)));
    List<EventTime> automatic = reading(paths, joined, values, TimeFormats.AUTO).stream().toList();
    if (keys.has("time-format")
        || (!automatic.isEmpty()
            && values.values().stream()
                .flatMap(List::stream)
                .noneMatch(EventTimeSurvey::hasYearLast))) {
      return automatic;
    }
    List<EventTime> formatted =
        TimeFormats.PATTERNS.stream()
            .flatMap(format -> reading(paths, joined, values, format).stream())
            .toList();
    int most = formatted.stream().mapToInt(EventTime::filled).max().orElse(0);
    return formatted.isEmpty()
        ? automatic
        : formatted.stream().filter(reading -> reading.filled() == most).toList();
  }

  /** Nine in ten of the values must be times, since a real feed has some bad rows. */
  private Optional<EventTime> reading(
      List<List<String>> paths, boolean joined, Map<String, List<Object>> values, String format) {
    List<Object> all = values.values().stream().flatMap(List::stream).toList();
    if (all.stream().limit(SCREENED).allMatch(value -> formats.parse(value, format).isEmpty())) {
      return Optional.empty();
    }
    Map<String, Instant> medians = new LinkedHashMap<>();
    Set<Instant> distinct = new HashSet<>();
    int filled = 0;
    for (Map.Entry<String, List<Object>> file : values.entrySet()) {
      List<Instant> times =
          file.getValue().stream()
              .flatMap(value -> formats.parse(value, format).stream())
              .sorted()
              .toList();
      if (!times.isEmpty()) {
        medians.put(file.getKey(), times.get(times.size() / 2));
      }
      distinct.addAll(times);
      filled += times.size();
    }
    boolean epoch =
        format.equals(TimeFormats.AUTO)
            && !keys.has("time-format")
            && all.stream().allMatch(value -> NUMBER.matcher(text(value)).matches());
    if (all.size() - filled > Math.max(all.size() / 10, all.size() > 2 ? 1 : 0)
        || (epoch && medians.values().stream().noneMatch(time -> PLAUSIBLE.contains(time)))) {
      return Optional.empty();
    }
    int rank =
        (sample.isNamed() ? FieldWords.rank(paths.get(0)) : epoch ? 30 : 50)
            - penalty(all, distinct);
    Optional<String> needed =
        format.equals(TimeFormats.AUTO) ? Optional.empty() : Optional.of(format);
    return Optional.of(
        new EventTime(paths, joined, epoch ? epochFormat(all) : needed, rank, filled, medians));
  }

  /** A field is a poorer event time if it has only days, never changes, or is often missing. */
  private int penalty(List<Object> values, Set<Instant> times) {
    boolean daysOnly =
        times.stream().allMatch(time -> time.getEpochSecond() % 900 == 0 && time.getNano() == 0)
            && values.stream()
                .noneMatch(value -> text(value).matches(".*(?:[1-9]:|:[1-9]|[1-9]0:).*|[0-9]{9,}"));
    return (daysOnly ? 75 : 0)
        + (times.size() == 1 && values.size() > 5 ? 15 : 0)
        + 40 * (records - values.size()) / records;
  }

  private static Optional<String> epochFormat(List<Object> values) {
    return Stream.of(
            Map.entry("[0-9]{10}(\\..*)?", TimePattern.EPOCH_SECONDS),
            Map.entry("[0-9]{13}", TimePattern.EPOCH_MILLIS))
        .filter(unit -> values.stream().allMatch(value -> text(value).matches(unit.getKey())))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private static boolean hasYearLast(Object value) {
    return text(value).matches("[0-9]{1,2}[-/.].*");
  }

  private static List<Object> valuesIn(
      List<Map<String, @Nullable Object>> kept, List<List<String>> paths, boolean joined) {
    List<String> names = paths.stream().map(path -> String.join(".", path)).toList();
    List<Object> values = new ArrayList<>();
    for (Map<String, @Nullable Object> record : kept) {
      List<Object> parts = paths.stream().flatMap(path -> scalarAt(record, path).stream()).toList();
      if (joined && parts.size() == paths.size()) {
        values.add(new JoinedTime(names, null).of(parts.stream().map(TimedRecord::text).toList()));
      } else if (!joined && !parts.isEmpty()) {
        values.add(parts.get(0));
      }
    }
    return values;
  }

  private boolean mayBeTime(List<String> path) {
    return !NUMBER.matcher(text(valuesAt(path).get(0))).matches()
        || !sample.isNamed()
        || suggestsTime(path);
  }

  private static boolean suggestsTime(List<String> path) {
    return FieldWords.suggestsTime(path.get(path.size() - 1));
  }

  private List<Object> valuesAt(List<String> path) {
    return leaves.getOrDefault(path, List.of());
  }

  private void addLeaf(List<String> path, Object value) {
    if (leaves.size() < 2 * FeedSample.MOST_FIELDS || leaves.containsKey(path)) {
      leaves.computeIfAbsent(path, any -> new ArrayList<>()).add(value);
    }
  }

  private static Optional<Object> scalarAt(Object record, List<String> path) {
    Object at = record;
    for (String key : path) {
      at = JsonValues.expand(at) instanceof Map<?, ?> fields ? fields.get(key) : null;
    }
    return at instanceof TypedValue || (at instanceof String text && !text.isBlank())
        ? Optional.of(at)
        : Optional.empty();
  }
}
