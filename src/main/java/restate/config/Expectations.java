package restate.config;

import java.util.Map;
import java.util.Optional;

/**
 * The {@code expect} section. A share is a percentage.
 *
 * @param minRows a count, or a share of the usual
 * @param notNull for each column, the share of rows in which it must have a value
 */
public record Expectations(
    Optional<CountOrShare> maxShrink,
    Optional<CountOrShare> minRows,
    Map<String, CountOrShare> notNull) {}
