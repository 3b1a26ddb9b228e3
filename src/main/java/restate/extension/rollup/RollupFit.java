package restate.extension.rollup;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import restate.config.Retention;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.RowShape;
import restate.table.TablePlan;

/** Checks a rollup against its table's settings, as far as that can be done without Hive. */
record RollupFit(RollupSettings rollup) {
  private static final String ROLLUPS = "rollups";

  void check(TablePlan plan) {
    String name = rollup.name();
    plan.eventTime().ifPresent(time -> plan.check(() -> checkEventTime(time), ROLLUPS, name));
    if (!plan.settings().source().read().addsColumns()) {
      plan.shape().ifPresent(shape -> checkColumns(plan, shape));
    }
    if (plan.scope() == TablePlan.Scope.EVERY_COMMAND) {
      plan.check(() -> checkRetention(plan.settings().retention()), ROLLUPS, name, "window");
    }
  }

  void checkEventTime(Column time) {
    if (time.type().kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE) {
      throw refusal(
          "its event time has a local time zone. It takes a timestamp, date or string column.");
    }
  }

  void checkRetention(Retention retention) {
    if (retention.table().filter(kept -> kept.toSeconds() < rollup.window().size()).isPresent()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The windows of rollup "
              + rollup.name()
              + " are longer than retention.table, so they would freeze before they are full. Nothing can expire.\nRaise retention.table, or shorten the window.");
    }
  }

  Failure refusal(String reason) {
    return new Failure(
        ErrorCode.CONFIG,
        "Rollup "
            + rollup.name()
            + " cannot be computed: "
            + reason
            + "\nMend it in the configuration.");
  }

  private void checkColumns(TablePlan plan, RowShape shape) {
    List<String> known = Lists.transform(shape.queryColumns(), Column::name);
    String name = rollup.name();
    for (String key : rollup.by()) {
      plan.check(() -> require(List.of(key), known, "by: " + key), ROLLUPS, name, "by", key);
    }
    String where = rollup.where().orElse("true");
    List<String> tested = Expressions.sureColumns(where);
    plan.check(() -> require(tested, known, "where: " + where), ROLLUPS, name, "where");
    for (Map.Entry<String, String> measure : rollup.measures().entrySet()) {
      List<String> read = Expressions.sureColumns(measure.getValue());
      String part = "measure " + measure.getKey() + ": " + measure.getValue();
      plan.check(() -> require(read, known, part), ROLLUPS, name, "measures", measure.getKey());
    }
  }

  private void require(List<String> columns, List<String> known, String part) {
    for (String column : columns) {
      if (!known.contains(column)) {
        throw refusal(
            Wording.printable("the table has no column " + column + " (" + part + ").")
                + " It has "
                + Wording.some(known)
                + ".");
      }
    }
  }
}
