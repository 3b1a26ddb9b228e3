package restate.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which fields fill which columns, beyond the usual match by name or by position.
 *
 * @param sources the source of each column that has one, by the column's name
 * @param ignored the fields, or paths of fields, that are known and unwanted
 * @param unstored the columns that are read and checked, but are not in the table
 */
public record FieldMapping(
    Map<String, Source> sources,
    List<String> ignored,
    @Omittable @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> unstored) {
  public static final FieldMapping NONE = new FieldMapping(Map.of(), List.of());

  /** How a column gets its value. */
  public enum Kind {
    /** The first of the paths at which the record has a value. */
    FROM,
    /** The values at all of the paths, joined with a space. */
    JOIN,
    FILE,
    LINE,
    /** The fields that no column took. */
    REST,
    /** The result of an expression over the columns before it. */
    SQL
  }

  /** The source of one column. Only {@code FROM} and {@code JOIN} have paths. */
  public record Source(
      Kind kind,
      List<String> paths,
      @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Formula formula) {
    public Source(Kind kind, List<String> paths) {
      this(kind, paths, null);
    }

    public static Source computedBy(Formula formula) {
      return new Source(Kind.SQL, List.of(), formula);
    }
  }

  public FieldMapping {
    sources = Collections.unmodifiableMap(new TreeMap<>(sources));
    ignored = List.copyOf(ignored);
    unstored = List.copyOf(Objects.requireNonNullElse(unstored, List.of()));
  }

  /** Creates a mapping in which every column is stored. */
  public FieldMapping(Map<String, Source> sources, List<String> ignored) {
    this(sources, ignored, List.of());
  }

  public FieldMapping withSources(Map<String, Source> others) {
    return new FieldMapping(others, ignored, unstored);
  }

  public FieldMapping withIgnored(List<String> others) {
    return new FieldMapping(sources, others, unstored);
  }

  public boolean isStored(String column) {
    return !unstored.contains(column);
  }

  public boolean isComputed(String column) {
    return kindOf(column) == Kind.SQL;
  }

  /** Returns why a drop rule could never find this field, if it is only a computed column. */
  public Optional<String> whyNotAField(String name) {
    boolean isRead =
        sources.values().stream().anyMatch(source -> Spelling.isAmong(name, source.paths()));
    return isComputed(name.toLowerCase(Locale.ROOT)) && !isRead
        ? Optional.of(
            name
                + " is computed, so no record has it as a field. Test it in source.drop with a rule such as {sql: \""
                + name
                + " IS NULL\"}.")
        : Optional.empty();
  }

  public Optional<Formula> formulaOf(String column) {
    return Optional.ofNullable(sources.get(column)).map(Source::formula);
  }

  /** Returns true if both compute the column in the same way, or neither does. */
  public boolean computesLike(FieldMapping other, String column) {
    return lineageOf(column).stream()
        .allMatch(name -> formulaOf(name).equals(other.formulaOf(name)));
  }

  /** Returns the column and all that it is computed from, directly or not. */
  public Set<String> lineageOf(String column) {
    return lineageOf(column, any -> true);
  }

  /**
   * Returns the columns whose fields a mask on this one hides: itself, and those that it is
   * computed from and that the table does not store.
   */
  public Set<String> behindMaskOf(String column) {
    return lineageOf(column, unstored::contains);
  }

  /** Returns the paths of the fields that a mask on this column hides. */
  public List<String> maskedPathsOf(String column) {
    return pathsOfAll(behindMaskOf(column));
  }

  /** Returns the paths of the fields that a column reads, or is computed from. */
  public List<String> pathsBehind(String column) {
    return pathsOfAll(lineageOf(column));
  }

  private List<String> pathsOfAll(Set<String> columns) {
    return columns.stream()
        .filter(column -> !column.equals(PartitionKeys.PROCESS_TIME))
        .flatMap(column -> pathsOf(column).stream())
        .toList();
  }

  private Set<String> lineageOf(String column, Predicate<String> followed) {
    Set<String> found = new LinkedHashSet<>();
    Deque<String> open = new ArrayDeque<>(List.of(column));
    for (String next; (next = open.poll()) != null; ) {
      if (found.add(next)) {
        formulaOf(next).stream()
            .flatMap(formula -> formula.inputs().stream())
            .map(Column::name)
            .filter(followed)
            .forEach(open::add);
      }
    }
    return found;
  }

  public boolean hasRest() {
    return sources.values().stream().anyMatch(source -> source.kind() == Kind.REST);
  }

  public boolean hasLine() {
    return sources.values().stream().anyMatch(source -> source.kind() == Kind.LINE);
  }

  /** Returns how a column gets its value. One without a source takes it from its own name. */
  public Kind kindOf(String column) {
    Source source = sources.get(column);
    return source == null ? Kind.FROM : source.kind();
  }

  public boolean isRest(String column) {
    return kindOf(column) == Kind.REST;
  }

  /** Returns true if the column depends on where its record was found. */
  public boolean isPlaceInFile(String column) {
    return lineageOf(column).stream()
        .map(this::kindOf)
        .anyMatch(kind -> kind == Kind.FILE || kind == Kind.LINE);
  }

  /** Returns the paths that a column reads. A column without a source reads its own name. */
  public List<String> pathsOf(String column) {
    Source source = sources.get(column);
    return source == null ? List.of(column) : source.paths();
  }

  /**
   * Returns the names of the fields of a record that has none of its own, in order. A column takes
   * a position for each field that it reads, unless another column has that field.
   */
  public List<String> positionalFields(List<String> columns) {
    List<String> plain = columns.stream().filter(name -> !sources.containsKey(name)).toList();
    Set<String> fields = new LinkedHashSet<>();
    for (String column : columns) {
      Source source = sources.get(column);
      if (source == null) {
        fields.add(column);
      } else {
        source.paths().stream()
            .limit(source.kind() == Kind.JOIN ? Long.MAX_VALUE : 1)
            .filter(
                path -> !plain.contains(path.replaceFirst("\\..*", "").toLowerCase(Locale.ROOT)))
            .forEach(fields::add);
      }
    }
    return List.copyOf(fields);
  }
}
