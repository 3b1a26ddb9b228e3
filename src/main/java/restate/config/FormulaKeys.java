package restate.config;

import static restate.config.ColumnKeys.FROM;
import static restate.config.ColumnKeys.JOIN;
import static restate.config.ColumnKeys.SQL;

import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import restate.expression.CompiledFormula;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Formula;
import restate.model.PartitionKeys;

/** Reads the keys whose values are SQL expressions over the columns. */
final class FormulaKeys {
  static final ValueType<String> EXPRESSION = ValueType.text("an SQL expression");
  static final ValueType<String> CONDITION = ValueType.text("an SQL condition");

  private FormulaKeys() {}

  /**
   * Reads the {@code sql} of each column that has any. The columns are those of the section's keys.
   */
  static Map<String, Formula> ofColumns(YamlSection section, List<Column> columns) {
    Map<String, Formula> formulas = new HashMap<>();
    List<String> names = List.copyOf(section.keys());
    for (int at = 0; at < names.size(); at++) {
      if (section.isSection(names.get(at)) && SQL.isWritten(section.section(names.get(at)))) {
        formulas.put(columns.get(at).name(), ofColumn(section.section(names.get(at)), columns, at));
      }
    }
    return formulas;
  }

  /**
   * The expression is compiled with all the columns, so that one which it may not read can be
   * named.
   */
  private static Formula ofColumn(YamlSection keys, List<Column> columns, int position) {
    String name = columns.get(position).name();
    String what = "the sql of " + name;
    if (FROM.isSet(keys) || JOIN.isSet(keys)) {
      throw SQL.error(
          keys, name + " cannot have sql with from or join. " + readUnderAnotherName(name));
    }
    Formula formula = read(keys, SQL, what, columns, columns.get(position).type());
    List<String> later = Lists.transform(columns.subList(position, columns.size()), Column::name);
    for (Column input : formula.inputs()) {
      if (input.name().equals(name)) {
        throw SQL.error(keys, what + " reads " + name + " itself. " + readUnderAnotherName(name));
      } else if (later.contains(input.name())) {
        throw SQL.error(
            keys,
            what
                + " reads "
                + input.name()
                + ", which is below it. An expression sees only the columns above it.");
      }
    }
    return formula;
  }

  private static String readUnderAnotherName(String name) {
    return "Read the field with a column above it, as in raw_"
        + name
        + ": {type: string, from: "
        + name
        + ", stored: false}.";
  }

  /** Reads a condition, which the file must have, on a row of these columns. */
  static Formula condition(
      YamlSection scope, ValueKey<String> key, String what, List<Column> columns) {
    if (columns.isEmpty()) {
      throw key.error(scope, what + " needs the columns to be listed under columns.");
    }
    return read(scope, key, what, columns, ColumnType.of(ColumnType.Kind.BOOLEAN));
  }

  private static Formula read(
      YamlSection scope, ValueKey<String> key, String what, List<Column> columns, ColumnType type) {
    String sql =
        key.find(scope)
            .filter(text -> !text.isBlank())
            .orElseThrow(() -> key.error(scope, what + " is empty. Write an expression."));
    List<Column> visible =
        Stream.concat(
                Stream.of(new Column(PartitionKeys.PROCESS_TIME, ColumnType.STRING)),
                columns.stream()
                    .map(column -> new Column(column.name(), withoutZone(column.type()))))
            .toList();
    try {
      return CompiledFormula.define(sql.strip(), visible, withoutZone(type));
    } catch (IllegalArgumentException e) {
      throw key.error(scope, what + " cannot be used: " + e.getMessage() + ".");
    }
  }

  /** Both kinds of timestamp hold the same instants. */
  private static ColumnType withoutZone(ColumnType type) {
    return type.kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE
        ? ColumnType.of(ColumnType.Kind.TIMESTAMP)
        : type;
  }
}
