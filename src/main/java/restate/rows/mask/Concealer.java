package restate.rows.mask;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.FieldMapping;
import restate.model.PrivacyRules;
import restate.model.ReadSpec;
import restate.model.Shaping;
import restate.model.Spelling;
import restate.rows.field.FieldPaths;
import restate.rows.field.IgnoredFields;

/**
 * Applies masks and ignored fields to read specs that were recorded without them. Paths match in
 * any spelling, as they do in {@link IgnoredFields}.
 */
public record Concealer(PrivacyRules rules) {

  /** Returns the rules that the others do not keep. */
  public PrivacyRules missingFrom(PrivacyRules others) {
    Map<String, List<String>> masks =
        Maps.filterKeys(rules.masked(), column -> !others.masked().containsKey(column));
    List<String> hidden = others.plus(new PrivacyRules(masks, List.of())).hiddenPaths();
    return new PrivacyRules(
        masks, rules.hiddenPaths().stream().filter(path -> !isHidden(path, hidden)).toList());
  }

  /** Returns true if the read spec lets a hidden field into a reject, which has a whole record. */
  public boolean showsInRejects(ReadSpec readSpec) {
    return !shownPaths(readSpec).isEmpty();
  }

  /**
   * Returns the stored columns in which the read spec may put a clear value, or one computed from
   * it.
   */
  public List<String> shownColumns(ReadSpec readSpec) {
    List<String> paths = shownPaths(readSpec);
    Set<String> shown =
        clearColumns(readSpec)
            .filter(
                column ->
                    rules.masked().containsKey(column.name())
                        || readsHiddenField(readSpec, column)
                        || readSpec.isAddedFor(column.name(), rules.hiddenPaths())
                        || innerPaths(column, readSpec.mapping(), paths).findAny().isPresent())
            .map(Column::name)
            .collect(toSet());
    return readSpec.storedNames().stream()
        .filter(name -> !readSpec.shaping().masked().contains(name))
        .filter(name -> !Collections.disjoint(readSpec.mapping().lineageOf(name), shown))
        .toList();
  }

  /** Returns a column that takes a hidden field as it is, which {@link #conceal} cannot mend. */
  public Optional<String> columnOfHiddenField(ReadSpec readSpec) {
    return clearColumns(conceal(readSpec, null))
        .filter(column -> !readSpec.addedNames().contains(column.name()))
        .filter(column -> readsHiddenField(readSpec, column))
        .map(Column::name)
        .findFirst();
  }

  /** Returns the read spec with these rules added, if it lacks any. */
  public ReadSpec conceal(ReadSpec old, @Nullable String keyFingerprint) {
    Shaping shaping = old.shaping();
    List<String> masked =
        old.names().stream()
            .filter(name -> shaping.masked().contains(name) || rules.masked().containsKey(name))
            .toList();
    ReadSpec withMasks =
        masked.size() == shaping.masked().size()
            ? old
            : old.withShaping(shaping.withMasks(masked, keyFingerprint));
    List<String> ignored =
        Stream.concat(old.mapping().ignored().stream(), shownPaths(withMasks).stream()).toList();
    return withMasks
        .withTextIn(column -> masked.contains(column.name()) && !column.type().isText())
        .withFields(old.olderWidths(), old.mapping().withIgnored(ignored))
        .withoutHiddenAdded();
  }

  /**
   * Returns the same rules for rows of the table, whose fields are its columns. A hidden field is
   * then inside whichever column has taken it under one of these mappings.
   */
  public Concealer forRows(Collection<Column> columns, Collection<FieldMapping> mappings) {
    SortedSet<String> ignored = new TreeSet<>();
    for (Column column : columns) {
      if (!rules.masked().containsKey(column.name())) {
        mappings.stream()
            .flatMap(mapping -> innerPaths(column, mapping, rules.hiddenPaths()))
            .forEach(inner -> ignored.add(column.name() + "." + inner));
      }
    }
    Map<String, List<String>> masked = Maps.toMap(rules.masked().keySet(), List::of);
    return new Concealer(new PrivacyRules(masked, List.copyOf(ignored)));
  }

  /** Returns true if a column's text has a field that these rules, made for rows, ignore. */
  public boolean hasIgnoredField(String column, String text) {
    Map<String, String> row = Map.of(column, text);
    return !new IgnoredFields(rules.ignored(), Set.of()).removeFrom(row).equals(row);
  }

  private List<String> shownPaths(ReadSpec readSpec) {
    List<String> hidden = readSpec.hiddenPaths();
    return rules.hiddenPaths().stream().filter(path -> !isHidden(path, hidden)).toList();
  }

  /** These are the cases that the configuration forbids. */
  private boolean readsHiddenField(ReadSpec readSpec, Column column) {
    List<String> paths = readSpec.mapping().pathsOf(column.name());
    return !Collections.disjoint(paths, rules.ignored())
        || rules.masked().values().stream()
            .flatMap(List::stream)
            .anyMatch(secret -> paths.stream().anyMatch(path -> FieldPaths.leadsTo(secret, path)));
  }

  private static Stream<Column> clearColumns(ReadSpec readSpec) {
    Set<String> hidden = readSpec.hiddenColumns();
    return readSpec.columns().stream().filter(column -> !hidden.contains(column.name()));
  }

  /** Returns where in the column's value each of these fields would be, if it is there at all. */
  private static Stream<String> innerPaths(
      Column column, FieldMapping mapping, List<String> paths) {
    if (mapping.isRest(column.name())) {
      return paths.stream();
    }
    return mapping.pathsOf(column.name()).stream()
        .flatMap(
            own -> {
              int depth = Spelling.steps(own).size();
              return paths.stream()
                  .filter(
                      path -> Spelling.steps(path).size() > depth && Spelling.isWithin(path, own))
                  .map(path -> path.split("\\.", depth + 1)[depth]);
            });
  }

  private static boolean isHidden(String path, List<String> hidden) {
    return hidden.stream().anyMatch(other -> Spelling.isWithin(path, other));
  }
}
