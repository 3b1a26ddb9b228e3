package restate.model;

import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The masks and the ignored fields of a table.
 *
 * @param masked the paths of the fields that each masked column reads, by the column's name
 * @param ignored the paths of {@code source.ignore-fields}
 */
public record PrivacyRules(Map<String, List<String>> masked, List<String> ignored) {
  public static final PrivacyRules NONE = new PrivacyRules(Map.of(), List.of());

  public PrivacyRules {
    masked = Collections.unmodifiableMap(new TreeMap<>(masked));
    ignored = ignored.stream().distinct().toList();
  }

  public static PrivacyRules of(FieldMapping mapping, Shaping shaping) {
    return new PrivacyRules(
        Maps.toMap(shaping.masked(), mapping::maskedPathsOf), mapping.ignored());
  }

  public static PrivacyRules of(ReadSpec readSpec) {
    return of(readSpec.mapping(), readSpec.shaping());
  }

  /** Returns the paths of all the fields that must show nowhere but in the archive. */
  public List<String> hiddenPaths() {
    return Stream.concat(ignored.stream(), masked.values().stream().flatMap(List::stream))
        .distinct()
        .toList();
  }

  /** Returns the rules of both. Where both mask a column, the other's paths count. */
  public PrivacyRules plus(PrivacyRules other) {
    Map<String, List<String>> both = new TreeMap<>(masked);
    both.putAll(other.masked);
    return new PrivacyRules(both, Stream.concat(ignored.stream(), other.ignored.stream()).toList());
  }

  /** Names the rules for a message, as in "the mask of email". */
  public List<String> names() {
    return Stream.concat(
            masked.keySet().stream().map(column -> "the mask of " + column),
            ignored.stream().map(path -> "the ignored field " + path))
        .toList();
  }
}
