package restate.rows.field;

import static java.util.stream.Collectors.toSet;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.record.FieldNames;
import restate.format.record.TypedValue;
import restate.format.text.MeteredText;
import restate.model.DropRule;
import restate.model.ReadSpec;
import restate.rows.step.BadValueException;

/** Applies the rules of {@code source.drop} to a record's own fields. */
public final class DropFields {
  private static final Pattern NUMBER =
      Pattern.compile("-?[0-9]{1,40}(?:\\.[0-9]{1,40})?(?:[eE][-+]?[0-9]{1,3})?");

  /** A pattern that has an anchor says itself where it must match. */
  private static final Pattern ANCHORED =
      Pattern.compile("(?s)(?:\\(\\?\\w+\\))?\\^.*|.*(?<!\\\\)\\$");

  private final FieldPaths finder = new FieldPaths(Set.of());
  private final List<Rule> rules;

  /** A rule, with the paths at which its field may be. A column's name stands for its fields. */
  private record Rule(
      DropRule given,
      List<String> paths,
      FieldNames loosely,
      Set<String> values,
      @Nullable Pattern pattern,
      boolean anchored) {}

  public DropFields(ReadSpec readSpec) {
    this.rules =
        readSpec.shaping().drop().stream()
            .map(
                rule ->
                    new Rule(
                        rule,
                        Stream.concat(
                                Stream.of(rule.field()),
                                readSpec.mapping().pathsOf(rule.field()).stream())
                            .distinct()
                            .toList(),
                        new FieldNames(List.of(rule.field())),
                        Set.copyOf(Objects.requireNonNullElse(rule.values(), List.of())),
                        rule.matches() == null ? null : Pattern.compile(rule.matches()),
                        rule.matches() != null && ANCHORED.matcher(rule.matches()).matches()))
            .toList();
  }

  /** Returns true if a rule reads this field, or one below it. */
  public boolean reads(String field) {
    return rules.stream()
        .anyMatch(
            rule ->
                rule.loosely().columnOf(field) == 0
                    || FieldPaths.leadsTo(field, rule.given().field()));
  }

  /** Returns true if a rule applies. Otherwise it adds the fields that the rules have read. */
  boolean appliesTo(Map<?, ?> record, TakenFields known) throws BadValueException {
    for (Rule rule : rules) {
      FieldPaths.Found found = find(rule, record);
      if (meets(rule, found == null ? null : found.value())) {
        return true;
      } else if (found != null) {
        known.allow(found.keys());
      }
    }
    return false;
  }

  Set<String> paths() {
    return rules.stream().flatMap(rule -> rule.paths().stream()).collect(toSet());
  }

  /** Returns the positions of the rules that read the field at these keys of the record. */
  List<Integer> rulesFinding(Map<?, ?> record, List<String> keys) throws BadValueException {
    List<Integer> positions = new ArrayList<>();
    for (int rule = 0; rule < rules.size(); rule++) {
      if (FieldPaths.isAt(find(rules.get(rule), record), keys)) {
        positions.add(rule);
      }
    }
    return positions;
  }

  private FieldPaths.@Nullable Found find(Rule rule, Map<?, ?> record) throws BadValueException {
    FieldPaths.Found found = null;
    for (String path : rule.paths()) {
      FieldPaths.Found other =
          found != null && ColumnFields.hasValue(found.value()) ? null : finder.find(record, path);
      found = other != null ? other : found;
    }
    return found != null
        ? found
        : record.keySet().stream()
            .map(String::valueOf)
            .filter(field -> rule.loosely().columnOf(field) == 0)
            .findFirst()
            .map(field -> new FieldPaths.Found(List.of(field), record.get(field)))
            .orElse(null);
  }

  /** Returns true if this value of a rule's field drops its record. Any thread may call this. */
  boolean meets(int rule, @Nullable Object value) throws BadValueException {
    return meets(rules.get(rule), value);
  }

  private static boolean meets(Rule rule, @Nullable Object value) throws BadValueException {
    Boolean missing = rule.given().missing();
    if (missing != null || value == null) {
      return missing != null && missing != ColumnFields.hasValue(value);
    }
    String text = ColumnFields.text(value);
    if (rule.pattern() != null) {
      return matches(rule.pattern(), rule.anchored(), text, rule.given().field());
    }
    boolean truth = text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    boolean number = !truth && value instanceof TypedValue && NUMBER.matcher(text).matches();
    for (String wanted : truth || number ? rule.values() : Set.<String>of()) {
      if (truth
          ? text.equalsIgnoreCase(wanted)
          : NUMBER.matcher(wanted).matches()
              && new BigDecimal(wanted).compareTo(new BigDecimal(text)) == 0) {
        return true;
      }
    }
    return rule.values().contains(text);
  }

  private static boolean matches(Pattern pattern, boolean anchored, String text, String field)
      throws BadValueException {
    try {
      Matcher match = pattern.matcher(new MeteredText(text));
      return anchored ? match.find() : match.matches();
    } catch (MeteredText.OutOfSteps | StackOverflowError e) {
      throw new BadValueException(
          "the pattern of source.drop for " + Wording.quoted(field) + " takes too many steps");
    }
  }
}
