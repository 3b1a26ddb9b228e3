package restate.table.hive.scan;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.model.Column;
import restate.model.PartitionKey;
import restate.model.PeriodHour;
import restate.model.Row;
import restate.model.RowBatch;
import restate.model.RowSink;
import restate.model.TableName;
import restate.sql.KeySql;
import restate.sql.Quoting;
import restate.sql.ResultSink;
import restate.table.SqlDatabase;
import restate.table.hive.client.HiveSession;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.HiveValues;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/** Reads a table's rows through HiveServer2, which can do so for every layout and format. */
final class ServerRows implements ResultSink {
  private static final int ROWS_PER_BATCH = 256;

  private final KeySql keySql;
  private final List<Column> columns;
  private final int dataColumns;
  private final Function<PeriodHour, RowSink> sinks;
  private final List<Row> rows = new ArrayList<>();
  private List<?> keys = List.of();
  private RowSink sink = none -> {};
  private Instant start = Instant.EPOCH;

  private ServerRows(KeySql keySql, Function<PeriodHour, RowSink> sinks) {
    this.keySql = keySql;
    this.columns = keySql.shape().columns();
    this.dataColumns = keySql.shape().dataColumns().size();
    this.sinks = sinks;
  }

  /** Passes on the periods' rows. */
  static void read(
      HiveTable table,
      TableSql sql,
      Collection<String> periods,
      Function<PeriodHour, RowSink> sinks) {
    ServerRows result = new ServerRows(sql.keys(), sinks);
    if (result.columns.stream().allMatch(HiveValues::isPrintable)) {
      table.session().stream(select(sql, periods, HiveValues::expression), result);
    } else {
      result.readCopy(table, sql, periods);
    }
    result.flush();
  }

  @Override
  public void row(List<@Nullable Object> fields) {
    List<?> own = fields.subList(columns.size(), fields.size());
    if (rows.size() == ROWS_PER_BATCH || !own.equals(keys)) {
      flush();
      PeriodHour partition = keySql.hourOf(own.stream().map(String::valueOf).toList());
      keys = own;
      sink = sinks.apply(partition);
      start = partition.start();
    }
    @Nullable Object[] values = new Object[columns.size()];
    for (int at = 0; at < values.length; at++) {
      boolean isNullKey = at >= dataColumns && PartitionKey.NULL.equals(fields.get(at));
      values[at] = isNullKey ? null : HiveValues.parse(fields.get(at), columns.get(at).type());
    }
    rows.add(new Row(0, start, values));
  }

  private void flush() {
    if (!rows.isEmpty()) {
      sink.rows(RowBatch.of(List.copyOf(rows)));
      rows.clear();
    }
  }

  /** Reads the rows from a temporary table, in which Hive can print all of their columns. */
  private void readCopy(HiveTable table, TableSql sql, Collection<String> periods) {
    TableName name =
        new TableName(
            sql.name().database(), "restate_copy_" + table.access().platform().randomId());
    TableSql copy = new TableSql(name, sql.shape(), sql.layout(), sql.periodColumn(), "");
    HiveSession session = table.session();
    StagingTable.createTemporary(
        session,
        copy.template("scan/copy-rows")
            .with(
                "query",
                sql.template("scan/select-rows")
                    .with(
                        "values",
                        sql.shape().dataColumns().stream()
                            .map(column -> Quoting.name(column.name()))
                            .collect(joining(", ")))
                    .with("periods", sql.chosen(periods))
                    .render())
            .render());
    try {
      for (Column column : Iterables.filter(columns, column -> !HiveValues.isPrintable(column))) {
        session.execute(
            copy.template("scan/change-column")
                .with("name", Quoting.name(column.name()))
                .with("column", Quoting.column(HiveValues.withBytesAsText(column)))
                .render());
      }
      session.stream(select(copy, periods, HiveValues::expression), this);
    } finally {
      session.execute(SqlDatabase.dropStatement(name));
    }
  }

  private static String select(
      TableSql sql, Collection<String> periods, Function<Column, String> value) {
    return sql.byHour("scan/select-rows")
        .with("values", sql.shape().columns().stream().map(value).collect(joining(", ")))
        .with("periods", sql.chosen(periods))
        .render();
  }
}
