package restate.extension.rollup;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.RowShape;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.ResultSink;
import restate.sql.Template;
import restate.table.SqlEngine;

/**
 * Has Hive compile a rollup against an empty table with the right columns, because the real table
 * may not exist yet.
 */
record RollupProbe(SqlEngine sql, RollupSettings rollup, String probe) {

  /**
   * What Hive infers from a definition.
   *
   * @param columns the keys and then the measures
   * @param perRow whether the early trigger's condition applies to rows, rather than to the result
   */
  record Typed(List<Column> columns, boolean perRow) {}

  /**
   * Compiles the rollup, or fails with {@link ErrorCode#CONFIG} naming the part that Hive rejects.
   */
  static Typed examine(RollupSettings rollup, RollupTables tables) {
    RowShape shape = tables.events().shape();
    String id = UUID.randomUUID().toString().substring(0, 8);
    String name = Quoting.name(new TableName(tables.result().database(), "restate_probe_" + id));
    RollupProbe probe = new RollupProbe(tables.sql(), rollup, name);
    new RollupFit(rollup).checkEventTime(shape.columns().get(shape.indexOf(shape.eventTime())));
    List<String> columns = Lists.transform(shape.queryColumns(), Quoting::column);
    Template create = Template.named("rollup/create-probe").with("table", name);
    probe.sql.executeOnScratch(create.with("columns", String.join(", ", columns)).render());
    return new Typed(probe.columns(), probe.isPerRow());
  }

  private List<Column> columns() {
    String whole = query(rollup.by(), WindowSql.measures(rollup), rollup.where().orElse("true"));
    try {
      return types(whole);
    } catch (Failure e) {
      if (e.code() != ErrorCode.HIVE_FAILED) {
        throw e;
      }
      String reason = rejection(whole).orElseThrow(() -> e);
      rollup.by().forEach(key -> blame("by: " + key, query(List.of(key), "", "true")));
      rollup.where().ifPresent(where -> blame("where: " + where, query(List.of(), "", where)));
      for (Map.Entry<String, String> measure : rollup.measures().entrySet()) {
        blame(
            "measure " + measure.getKey() + ": " + measure.getValue(),
            query(rollup.by(), ", (" + measure.getValue() + ")", "true"));
      }
      throw refusal("Hive rejects it: " + reason);
    }
  }

  private boolean isPerRow() {
    Trigger early = rollup.early();
    if (early.kind() != Trigger.Kind.WHEN) {
      return false;
    }
    String bounds = ", '' AS window_start, '' AS window_end";
    String result = query(rollup.by(), bounds + WindowSql.measures(rollup), "true");
    String condition = "IF((" + early.predicate() + "), 1, NULL)";
    Template onWindows = Template.named("rollup/probe-result").with("result", result);
    Optional<String> onResult = rejection(onWindows.with("value", condition).render());
    if (onResult.isPresent()
        && rejection(query(List.of(), ", count(" + condition + ")", "true")).isPresent()) {
      throw refusal(
          "Hive rejects early: "
              + Wording.printable(early.toString())
              + ", as a condition on its result and on the table's rows alike.\n"
              + onResult.get());
    }
    return onResult.isPresent();
  }

  private List<Column> types(String query) {
    List<String> names =
        Stream.concat(rollup.by().stream(), rollup.measures().keySet().stream()).toList();
    List<Column> columns = new ArrayList<>();
    sql.stream(
        query,
        new ResultSink() {
          @Override
          public void columns(List<ResultColumn> found) {
            for (String name : names) {
              ResultColumn column = found.get(columns.size() + 1);
              columns.add(
                  new Column(name, type(name, column.type(), column.precision(), column.scale())));
            }
          }
        });
    return columns;
  }

  private ColumnType type(String name, String type, int precision, int scale) {
    if (type.matches("array.*|map.*|struct.*|uniontype.*|void|interval.*|.*zone")) {
      throw refusal(
          Wording.printable(name)
              + " is of type "
              + type
              + ", and keys and measures must be plain values. For a set, try concat_ws(',', sort_array(collect_set(x))).");
    }
    // When it subtracts such decimals, Hive drops their last digits.
    if (type.equals("decimal")
        && precision == 38
        && scale > 6
        && rollup.mode() == RollupSettings.Mode.DISCARDING
        && !rollup.by().contains(name)) {
      throw refusal(
          Wording.printable(name)
              + " has too many digits for mode: discarding. Sum a decimal of at most 27.");
    }
    return type.equals("decimal")
        ? new ColumnType(ColumnType.Kind.DECIMAL, precision, scale, List.of())
        : ColumnType.parse(type.endsWith("char") ? "string" : type);
  }

  private void blame(String part, String query) {
    Optional<String> reason = rejection(query);
    if (reason.isPresent()) {
      throw refusal("Hive rejects " + Wording.printable(part) + "\n" + reason.get());
    }
  }

  private Optional<String> rejection(String query) {
    return sql.tryOut(query)
        .map(error -> error.lines().findFirst().orElse(""))
        .map(line -> line.replace("Error while compiling statement: FAILED: ", ""))
        .map(Wording::printable);
  }

  private String query(List<String> keys, String values, String where) {
    String names = keys.stream().map(Quoting::name).collect(joining(", "));
    return Template.named("rollup/probe")
        .with("table", probe)
        .with("values", (keys.isEmpty() ? "" : ", " + names) + values)
        .with("where", where)
        .with("grouping", keys.isEmpty() ? "" : "GROUP BY " + names)
        .render();
  }

  private Failure refusal(String reason) {
    return new RollupFit(rollup).refusal(reason);
  }
}
