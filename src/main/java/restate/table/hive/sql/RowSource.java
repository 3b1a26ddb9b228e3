package restate.table.hive.sql;

import java.util.List;
import restate.model.TableName;

/**
 * Typed rows with an {@code event_key} and a {@code period_key}, ready for a statement to move.
 *
 * @param values an expression for each of the table's columns
 * @param condition the condition that selects these rows from the source table
 */
public record RowSource(TableName name, List<String> values, String condition) {}
