package restate.table;

import java.util.function.UnaryOperator;
import restate.datafile.RowKeys;
import restate.model.RowShape;

/**
 * How a table's settings sort rows into partitions.
 *
 * @param path gives the partition of an event key, as {@code key=value} folders
 */
public record PlannedKeys(RowKeys keys, UnaryOperator<String> path) {
  static PlannedKeys of(RowShape shape) {
    return new PlannedKeys(
        RowKeys.of(shape), key -> shape.keys().path(shape.keys().partition(key, "")));
  }
}
