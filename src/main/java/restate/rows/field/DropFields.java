package restate.rows.field;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.format.record.FieldNames;
import restate.model.DropRule;
import restate.model.ReadSpec;
import restate.rows.step.BadValueException;
import restate.rows.step.RawValues;

/** Finds the fields that the rules of {@code source.drop} test. */
public final class DropFields {
  private final FieldPaths finder = new FieldPaths(Set.of());
  private final List<Rule> rules = new ArrayList<>();

  /** A rule's field, with the paths at which it may be. A column's name stands for its fields. */
  private record Rule(String field, Set<String> paths, FieldNames loosely) {}

  public DropFields(ReadSpec readSpec) {
    for (DropRule rule : readSpec.shaping().fieldRules()) {
      Set<String> paths = new LinkedHashSet<>(List.of(rule.field()));
      paths.addAll(readSpec.mapping().pathsOf(rule.field()));
      rules.add(new Rule(rule.field(), paths, new FieldNames(List.of(rule.field()))));
    }
  }

  /** Returns true if a rule reads this field, or one below it. */
  public boolean reads(String field) {
    return rules.stream()
        .anyMatch(
            rule -> rule.loosely().columnOf(field) == 0 || FieldPaths.leadsTo(field, rule.field()));
  }

  public Stream<String> paths() {
    return rules.stream().flatMap(rule -> rule.paths().stream());
  }

  /** Returns the field of the rule at this position, or null if the record has none. */
  FieldPaths.@Nullable Found find(int position, Map<?, ?> record) throws BadValueException {
    Rule rule = rules.get(position);
    FieldPaths.Found found = null;
    for (String path : rule.paths()) {
      FieldPaths.Found other =
          found != null && RawValues.hasValue(found.value()) ? null : finder.find(record, path);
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
}
