package restate.model;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Which fields fill which columns, beyond the usual match by name or by position.
 *
 * @param sources the source of each column that has one, by the column's name
 * @param ignored the fields, or paths of fields, that are known and unwanted
 */
public record FieldMapping(Map<String, Source> sources, List<String> ignored) {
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
    REST
  }

  /** The source of one column. Only {@code FROM} and {@code JOIN} have paths. */
  public record Source(Kind kind, List<String> paths) {}

  public FieldMapping {
    sources = Collections.unmodifiableMap(new TreeMap<>(sources));
    ignored = List.copyOf(ignored);
  }

  public FieldMapping withSources(Map<String, Source> others) {
    return new FieldMapping(others, ignored);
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

  /** Returns true if the column says where its record was found, and nothing of the record. */
  public boolean isPlaceInFile(String column) {
    return kindOf(column) == Kind.FILE || kindOf(column) == Kind.LINE;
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
