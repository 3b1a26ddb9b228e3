package restate.extension.delta;

import static java.util.stream.Collectors.joining;

import io.delta.kernel.expressions.Column;
import io.delta.kernel.statistics.DataFileStatistics;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampType;
import java.util.List;
import java.util.Map;

/**
 * The table properties that say which columns have least and greatest values in the log. Without
 * them, the {@code deltalake} Python reader takes a missing bound for null, and a filter on that
 * column silently skips the file.
 */
final class BoundedColumns {
  private BoundedColumns() {}

  /** Returns the properties of a Delta copy. Those that Hive 3 wrote have no bounds for times. */
  static Map<String, String> ofCopy(StructType schema, String eventTime) {
    return properties(
        schema.indexOf(eventTime) < 0
                || schema.get(eventTime).getDataType() instanceof TimestampType
            ? List.of()
            : List.of(new Column(eventTime)));
  }

  /** Returns the properties of a table of these files, which are none if no bound is missing. */
  static Map<String, String> ofFiles(List<DeltaFile> files, StructType schema) {
    List<DataFileStatistics> all =
        files.stream()
            .filter(file -> file.rows() > 0)
            .flatMap(file -> file.statistics().stream())
            .toList();
    List<Column> columns = schema.fieldNames().stream().map(Column::new).toList();
    List<Column> bounded =
        columns.stream()
            .filter(
                column -> all.stream().allMatch(file -> file.getMinValues().containsKey(column)))
            .toList();
    return bounded.equals(columns) ? Map.of() : properties(bounded);
  }

  private static Map<String, String> properties(List<Column> bounded) {
    return bounded.isEmpty()
        ? Map.of("delta.dataSkippingNumIndexedCols", "0")
        : Map.of(
            "delta.dataSkippingStatsColumns",
            bounded.stream()
                .map(column -> column.getNames()[0])
                .map(
                    name ->
                        name.matches("[A-Za-z_]\\w*") ? name : "`" + name.replace("`", "``") + "`")
                .collect(joining(",")));
  }
}
