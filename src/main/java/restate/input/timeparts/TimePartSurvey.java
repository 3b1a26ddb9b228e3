package restate.input.timeparts;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.input.InputLimits;
import restate.input.timeparts.DetachedPart.Kind;
import restate.input.timeparts.DetachedPart.Verdict;
import restate.input.values.TimeParser;
import restate.input.values.ZoneNames;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.ReadSpec;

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
  private final CutFractions fractions = new CutFractions();
  private final Map<List<String>, OtherField> fields = new LinkedHashMap<>();
  private List<String> digitsAfter = List.of();
  private int records;

  /**
   * Starts a survey.
   *
   * @param timePaths the fields that the event time is read from
   * @param named whether the fields' names mean anything
   * @param parser reads the event time
   */
  public TimePartSurvey(
      List<List<String>> timePaths, boolean named, ReadSpec readSpec, TimeParser parser) {
    this.time =
        new OtherField.Time(
            String.join(".", timePaths.get(timePaths.size() - 1)),
            timePaths.size() > 1,
            readSpec
                .columns()
                .contains(
                    new Column(readSpec.eventTime(), ColumnType.of(ColumnType.Kind.TIMESTAMP))),
            named,
            readSpec.zone(),
            requireNonNull(readSpec.read().localTimes()),
            List.of(parser, parser.withoutFormat()));
  }

  public void add(TimedRecord record) {
    Map<List<String>, Object> values = new LinkedHashMap<>(record.fields());
    Matcher attached = ATTACHED.matcher(record.tail());
    Matcher cell = NEXT_CELL.matcher(record.tail());
    boolean isAttached = attached.lookingAt();
    String word = isAttached ? attached.group(1) : cell.lookingAt() ? cell.group(1) : "";
    List<String> follower = word.equals(values.get(record.next())) ? record.next() : List.of();
    values.put(follower, word);
    if (records++ < SCREENED) {
      fractions.add(record.time(), record.tail());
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
  public boolean isSettled() {
    return records % SCREENED == 0
        && records > 0
        && fields.values().stream().noneMatch(OtherField::needsMoreRecords);
  }

  /** Returns the parts, by kind and then with the surest first. */
  public List<DetachedPart> parts() {
    boolean localElsewhere = fields.values().stream().anyMatch(OtherField::isCalledLocal);
    return Stream.concat(
            Stream.of(new DetachedPart(Kind.FRACTION, digitsAfter, Verdict.BELONGS, true))
                .filter(any -> fractions.areFound()),
            fields.values().stream().flatMap(field -> field.parts(localElsewhere)))
        .sorted(Comparator.comparing(DetachedPart::kind).thenComparing(DetachedPart::verdict))
        .toList();
  }
}
