package restate.model;

import java.time.Duration;
import java.util.List;

/**
 * The {@code unique} setting.
 *
 * @param within how long before a period another may start and still make its records duplicates
 */
public record UniqueKey(List<String> columns, Duration within) {}
