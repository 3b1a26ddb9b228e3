package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.sql.Quoting;

/**
 * Builds the queries that compare a table's periods with other rows.
 *
 * @param narrower for each column that has been widened since the rows were written, the type in
 *     which both sides are compared
 */
public record ComparisonSql(TableSql table, Map<String, ColumnType> narrower) {
  /** Staged rows before the cut-off are left out. */
  public String withStaged(
      RowSource staged, Collection<String> periods, Optional<EventHour> cutoff) {
    return query(Quoting.name(staged.name()), staged.values(), staged.condition(), periods, cutoff);
  }

  /** The other table's values are converted as a copy converts them. */
  String withTable(TableSql other, Collection<String> periods) {
    String rows =
        other.template("table/keyed-rows").with("periods", other.chosen(periods)).render();
    List<String> values =
        table.shape().columns().stream()
            .map(column -> ScratchTable.value(other, column, Quoting.type(column.type())))
            .toList();
    return query(rows, values, "true", periods, Optional.empty());
  }

  private String query(
      String source,
      List<String> values,
      String condition,
      Collection<String> periods,
      Optional<EventHour> cutoff) {
    List<String> own = table.shape().columns().stream().map(c -> Quoting.name(c.name())).toList();
    return table
        .template("table/compare-rows")
        .with("columns", narrowed(own))
        .with("values", narrowed(values))
        .with(
            "aliases", IntStream.range(0, own.size()).mapToObj(i -> "v" + i).collect(joining(", ")))
        .with("periods", table.chosen(periods))
        .with("staging", source)
        .with("chosen", condition)
        .with("period_keys", Quoting.list(periods))
        .with("floor", Quoting.literal(cutoff.map(EventHour::digits).orElse("0")))
        .render();
  }

  private String narrowed(List<String> values) {
    List<Column> columns = table.shape().columns();
    return TableSql.aliased(
        IntStream.range(0, columns.size())
            .mapToObj(
                at ->
                    Optional.ofNullable(narrower.get(columns.get(at).name()))
                        .map(type -> "CAST(" + values.get(at) + " AS " + Quoting.type(type) + ")")
                        .orElse(values.get(at)))
            .toList());
  }
}
