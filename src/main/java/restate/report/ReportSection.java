package restate.report;

import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An extension's part of a command's result.
 *
 * @param field the name of the section's JSON field
 * @param value the value of that field
 * @param lines the section as text
 */
public record ReportSection(String field, @Nullable Object value, List<String> lines) {
  /** A result to which extensions add fields. */
  public interface Holder {
    @JsonIgnore
    List<ReportSection> sections();

    @JsonAnyGetter
    default Map<String, @Nullable Object> sectionFields() {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      sections().forEach(section -> fields.put(section.field(), section.value()));
      return fields;
    }

    default List<String> sectionLines() {
      return sections().stream().flatMap(section -> section.lines().stream()).toList();
    }
  }

  /** Returns a section that is a list in JSON, and has a line of text for each item. */
  public static <T> ReportSection ofEach(String field, List<T> items, Function<T, String> line) {
    return new ReportSection(field, List.copyOf(items), items.stream().map(line).toList());
  }

  /** Returns a section that is null in JSON, and has no text. */
  public static ReportSection absent(String field) {
    return new ReportSection(field, null, List.of());
  }
}
