package restate.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rule of {@code source.drop}. Exactly one of its four tests is set.
 *
 * @param values the values of which the field must have one
 * @param matches a regular expression for the field's text
 * @param missing whether the field must be absent, null or empty, or must not be
 * @param formula a condition on the columns. The field is then empty.
 */
public record DropRule(
    String field,
    @Nullable List<String> values,
    @Nullable String matches,
    @Nullable Boolean missing,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Formula formula) {

  public static DropRule where(Formula condition) {
    return new DropRule("", null, null, null, condition);
  }
}
