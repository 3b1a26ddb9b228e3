package restate.extension.view;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Grain;
import restate.model.KeyPattern.Field;
import restate.model.RowShape;
import restate.model.TableName;
import restate.sql.KeySql;
import restate.sql.Quoting;
import restate.sql.Template;

/**
 * The view's query. It takes the day and the hour from the partition keys where those have them,
 * and otherwise from each row's event time.
 */
record ViewQuery(RowShape shape) {
  private static final List<String> ADDED = List.of("event_date", "event_hour_start");

  String sql(TableName table) {
    List<String> names = Lists.transform(shape.queryColumns(), Column::name);
    return Template.named("view/select")
        .with("columns", names.stream().map(name -> selected(name, names)).collect(joining(", ")))
        .with("day", day())
        .with("hour", hour())
        .with("table", Quoting.name(table))
        .render();
  }

  private String day() {
    if (!shape.keys().fields().contains(Field.DAY)) {
      return "substr(" + eventTime() + ", 1, 10)";
    }
    return Stream.of(Field.YEAR, Field.MONTH, Field.DAY)
        .map(new KeySql(shape)::field)
        .collect(joining(", '-', ", "concat(", ")"));
  }

  /** Returns the arguments of a concat that spells the day and the hour. */
  private String hour() {
    if (shape.keys().fields().contains(Field.HOUR)) {
      return day() + ", ' ', " + new KeySql(shape).field(Field.HOUR);
    }
    return shape.grain() == Grain.DAY || eventTimeKind() == ColumnType.Kind.DATE
        ? day() + ", ' 00'"
        : "replace(substr(" + eventTime() + ", 1, 13), 'T', ' ')";
  }

  /** Returns the event time in UTC, as text that starts with its date and hour. */
  private String eventTime() {
    String name = Quoting.name(shape.eventTime());
    String utc =
        eventTimeKind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE
            ? "to_utc_timestamp(to_epoch_milli(" + name + "), 'UTC')"
            : name;
    return "CAST(" + utc + " AS string)";
  }

  private ColumnType.Kind eventTimeKind() {
    return shape.columns().get(shape.indexOf(shape.eventTime())).type().kind();
  }

  /** A column or key that has the name of one of the view's own gets one that is not taken. */
  private static String selected(String column, List<String> taken) {
    if (!ADDED.contains(column)) {
      return Quoting.name(column);
    }
    String alias = column;
    while (taken.contains(alias)) {
      alias = "source_" + alias;
    }
    return Quoting.name(column) + " AS " + Quoting.name(alias);
  }
}
