package restate.rows.drop;

import java.math.BigDecimal;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.InputFile;
import restate.format.record.TypedValue;
import restate.model.DropRule;
import restate.model.MeteredText;
import restate.model.ReadSpec;
import restate.rows.step.BadValueException;
import restate.rows.step.MutableRow;
import restate.rows.step.RawValues;
import restate.rows.step.RowStep;
import restate.rows.step.Slots;

/** Leaves out the records that meet one rule of {@code source.drop}. */
public final class DropStep implements RowStep {
  private static final Pattern NUMBER =
      Pattern.compile("-?[0-9]{1,40}(?:\\.[0-9]{1,40})?(?:[eE][-+]?[0-9]{1,3})?");

  /** A pattern that has an anchor says itself where it must match. */
  private static final Pattern ANCHORED =
      Pattern.compile("(?s)(?:\\(\\?\\w+\\))?\\^.*|.*(?<!\\\\)\\$");

  private final DropRule rule;
  private final int slot;
  private final Set<String> values;
  private final NavigableSet<BigDecimal> numbers = new TreeSet<>();
  private final @Nullable Pattern pattern;
  private final boolean anchored;

  private DropStep(DropRule rule, int slot) {
    this.rule = rule;
    this.slot = slot;
    this.values = Set.copyOf(Objects.requireNonNullElse(rule.values(), List.of()));
    values.stream().filter(NUMBER.asMatchPredicate()).map(BigDecimal::new).forEach(numbers::add);
    this.pattern = rule.matches() == null ? null : Pattern.compile(rule.matches());
    this.anchored = rule.matches() != null && ANCHORED.matcher(rule.matches()).matches();
  }

  public static List<RowStep> stepsFor(ReadSpec readSpec, InputFile file) {
    List<DropRule> rules = readSpec.shaping().fieldRules();
    Slots slots = new Slots(readSpec);
    return IntStream.range(0, rules.size())
        .<RowStep>mapToObj(at -> new DropStep(rules.get(at), slots.ofDropRule(at)))
        .toList();
  }

  @Override
  public void apply(MutableRow row) throws BadValueException {
    if (meets(row.get(slot))) {
      row.drop();
    }
  }

  private boolean meets(@Nullable Object value) throws BadValueException {
    Boolean missing = rule.missing();
    if (missing != null || value == null) {
      return missing != null && missing != RawValues.hasValue(value);
    }
    String text = RawValues.text(value);
    if (pattern != null) {
      return matches(pattern.matcher(new MeteredText(text)));
    }
    if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return values.stream().anyMatch(text::equalsIgnoreCase);
    }
    return values.contains(text) || (value instanceof TypedValue && isAmongNumbers(text));
  }

  private boolean isAmongNumbers(String text) {
    return NUMBER.matcher(text).matches() && numbers.contains(new BigDecimal(text));
  }

  private boolean matches(Matcher match) throws BadValueException {
    try {
      return anchored ? match.find() : match.matches();
    } catch (MeteredText.OutOfSteps | StackOverflowError e) {
      throw new BadValueException(
          "the pattern of source.drop for "
              + Wording.quoted(rule.field())
              + " takes too many steps");
    }
  }
}
