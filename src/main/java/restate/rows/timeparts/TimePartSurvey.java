package restate.rows.timeparts;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.format.TimeWords;
import restate.format.record.InputLimits;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ReadSpec;
import restate.model.ZoneNames;
import restate.rows.convert.TimeParser;
import restate.rows.timeparts.DetachedPart.Kind;

/**
 * Looks through records for the parts of their event time that other fields hold. It goes by the
 * fields' values, names and places, and by whether a part brings the times into their periods.
 */
public final class TimePartSurvey {
  private static final int SCREENED = 100;

  private static final String PART = "(" + OtherField.HALF + "|" + ZoneNames.ANY + ")";

  /** Matches a word after the time that no delimiter sets apart from it. */
  private static final Pattern ATTACHED =
      Pattern.compile("]?[ \\u00a0\\u202f]*[(\\[]?" + PART + "(?![\\w/]|[:.][0-9])");

  private static final Pattern NEXT_CELL =
      Pattern.compile("\"?[\t,;|] ?\"?" + PART + "\"?(?:[\t,;|]|$)");

  private final OtherField.Time time;
  private final boolean holdsFractions;
  private final CutFractions fractions = new CutFractions();
  private final Map<List<String>, OtherField> fields = new LinkedHashMap<>();
  private final Map<List<String>, FractionValues> counted = new LinkedHashMap<>();
  private final Set<List<String>> followers = new HashSet<>();
  private List<String> digitsAfter = List.of();
  private int records;
  private int localRecords;

  /**
   * Starts a survey.
   *
   * @param timePaths the fields that the event time is read from
   * @param named whether the fields' names mean anything
   * @param parser reads the event time
   */
  public TimePartSurvey(
      List<List<String>> timePaths, boolean named, ReadSpec readSpec, TimeParser parser) {
    this.holdsFractions =
        readSpec.columns().stream()
            .allMatch(
                column -> !column.name().equals(readSpec.eventTime()) || column.type().isTime());
    String name =
        timePaths.stream()
            .map(path -> String.join(".", path))
            .reduce((one, next) -> TimeWords.fractionDigits(next) > 0 ? one : next)
            .orElseThrow();
    Column timestamp = new Column(readSpec.eventTime(), ColumnType.of(ColumnType.Kind.TIMESTAMP));
    this.time =
        new OtherField.Time(
            name,
            timePaths.size() > 1,
            readSpec.columns().contains(timestamp),
            named,
            readSpec.zone(),
            requireNonNull(readSpec.read().localTimes()),
            List.of(parser, parser.withoutFormat()));
  }

  public void add(TimedRecord record) {
    records++;
    if (JoinedTime.endsAtSeconds(record.time())) {
      addFractions(record);
    }
    if (record.isLocal()) {
      addOtherParts(record);
    }
  }

  private void addFractions(TimedRecord record) {
    fractions.add(record.time(), record.tail());
    if (records <= SCREENED && time.named() && holdsFractions) {
      followers.add(record.next());
      for (List<String> path : record.fields().keySet()) {
        String name = String.join(".", path);
        if (TimeWords.saysFractionOf(name, time.name()) && counted.size() < SCREENED) {
          counted.computeIfAbsent(path, any -> new FractionValues(TimeWords.fractionDigits(name)));
        }
      }
    }
    counted.forEach(
        (path, values) ->
            Optional.ofNullable(record.fields().get(path))
                .ifPresent(value -> values.add(record.time(), TimedRecord.text(value))));
  }

  private void addOtherParts(TimedRecord record) {
    Map<List<String>, Object> values = new LinkedHashMap<>(record.fields());
    Matcher attached = ATTACHED.matcher(record.tail());
    Matcher cell = NEXT_CELL.matcher(record.tail());
    boolean isAttached = attached.lookingAt();
    String word = isAttached ? attached.group(1) : cell.lookingAt() ? cell.group(1) : "";
    List<String> follower = word.equals(values.get(record.next())) ? record.next() : List.of();
    values.put(follower, word);
    if (localRecords++ < SCREENED) {
      if (values.get(record.next()) instanceof String next && next.matches("[0-9]+")) {
        digitsAfter = record.next();
      }
      values.keySet().stream()
          .takeWhile(any -> fields.size() < InputLimits.FIELDS)
          .forEach(path -> fields.computeIfAbsent(path, any -> new OtherField(path, time)));
    }
    values.forEach(
        (path, value) -> {
          OtherField field = fields.get(path);
          if (field != null) {
            field.add(value, record, isAttached && path.equals(follower));
          }
        });
  }

  /** Returns true if more records are unlikely to show anything new. */
  boolean isSettled() {
    int enough = localRecords == 0 && counted.isEmpty() ? SCREENED / 5 : SCREENED;
    return records % enough == 0
        && records > 0
        && !fractions.needsMoreRecords()
        && counted.values().stream().noneMatch(FractionValues::needsMoreRecords)
        && fields.values().stream().noneMatch(OtherField::needsMoreRecords);
  }

  /** Returns the parts, by kind and then with the surest first. */
  public List<DetachedPart> parts() {
    boolean localElsewhere = fields.values().stream().anyMatch(OtherField::isCalledLocal);
    List<DetachedPart> parts = new ArrayList<>();
    fractions
        .verdict()
        .ifPresent(
            verdict -> parts.add(new DetachedPart(Kind.FRACTION, digitsAfter, verdict, true)));
    counted.forEach((path, values) -> countedFraction(path, values).ifPresent(parts::add));
    fields.values().forEach(field -> parts.addAll(field.parts(localElsewhere)));
    parts.sort(Comparator.comparing(DetachedPart::kind).thenComparing(DetachedPart::verdict));
    return parts;
  }

  private Optional<DetachedPart> countedFraction(List<String> path, FractionValues values) {
    boolean adjacent = followers.contains(path);
    return (TimeWords.mayBeDuration(String.join(".", path))
            ? values.ofVagueName(adjacent)
            : values.ofPlainName(adjacent))
        .map(verdict -> new DetachedPart(Kind.COUNTED_FRACTION, path, verdict, true));
  }
}
