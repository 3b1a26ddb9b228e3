package restate.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One rule of {@code source.drop}. Exactly one of its three tests is set.
 *
 * @param values the values of which the field must have one
 * @param matches a regular expression for the field's text
 * @param missing whether the field must be absent, null or empty, or must not be
 */
public record DropRule(
    String field,
    @Nullable List<String> values,
    @Nullable String matches,
    @Nullable Boolean missing) {}
