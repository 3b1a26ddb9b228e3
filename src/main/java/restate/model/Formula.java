package restate.model;

import java.util.List;

/**
 * An SQL expression with all that is needed to compile it again, so that a replay gives the same
 * values after a column's type has changed.
 *
 * @param inputs the columns that it reads, in the types in which it sees them. One may be {@code
 *     process_time}.
 * @param type the type of its result
 */
public record Formula(String sql, List<Column> inputs, ColumnType type) {
  public Formula {
    inputs = List.copyOf(inputs);
  }
}
