package restate.expression;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;

/** One row with a column of each kind, as restate holds it and as Hive can select it. */
final class SampleRow {
  private static final String URL = "https://u:p@example.com:8080/a/b.html?q=x%20y&qq=2&e=#top";
  private static final String JSON =
      """
      {"a": {"b": "é"}, "list": [{"k": 1}, {"k": 2}], "n": 153.10, "ok": true, "nothing": null}""";

  private record Input(String name, String type, Object value, String inHive) {}

  private static final List<Input> INPUTS =
      List.of(
          new Input("i", "int", 7L, "7"),
          new Input("big", "bigint", Long.MAX_VALUE, "9223372036854775807"),
          new Input(
              "price", "decimal(12,2)", new BigDecimal("153.10"), "cast(153.1 AS decimal(12,2))"),
          new Input("ratio", "double", 2.5, "2.5D"),
          new Input("single", "float", 1.1f, "cast(1.1 AS float)"),
          new Input("s", "string", "Hello World", "'Hello World'"),
          new Input("digits", "string", "42", "'42'"),
          new Input("date", "string", "a", "'a'"),
          new Input("user", "string", "b", "'b'"),
          new Input("url", "string", URL, "'" + URL + "'"),
          new Input("json", "string", JSON, "'" + JSON + "'"),
          new Input("no_int", "int", null, "cast(NULL AS int)"),
          new Input("no_text", "string", null, "cast(NULL AS string)"),
          new Input("d", "date", LocalDate.parse("2017-01-31"), "DATE '2017-01-31'"),
          new Input(
              "t",
              "timestamp",
              Instant.parse("2017-01-11T21:01:43.123456789Z"),
              "TIMESTAMP '2017-01-11 21:01:43.123456789'"),
          new Input("tags", "array<string>", List.of("a", "b"), "array('a', 'b')"),
          new Input("attrs", "map<string,string>", Map.of("k", "v"), "map('k', 'v')"),
          new Input(
              "device",
              "struct<os:string,size:int>",
              Map.of("os", "ios", "size", 5L),
              "named_struct('os', 'ios', 'size', 5)"));

  private SampleRow() {}

  static Expression compile(String sql, String type) {
    List<Column> columns =
        INPUTS.stream().map(one -> new Column(one.name, ColumnType.parse(one.type))).toList();
    return Expression.compile(sql, columns, ColumnType.parse(type));
  }

  static Object evaluate(String sql, String type) throws EvaluationException {
    return compile(sql, type).evaluate(INPUTS.stream().map(Input::value).toArray());
  }

  /** Returns the result as text in quotes, or NULL, or "fails". */
  static String outcome(String sql) {
    try {
      return spell(evaluate(sql, "string"));
    } catch (EvaluationException e) {
      return "fails";
    }
  }

  static String spell(Object value) {
    return value == null ? "NULL" : "'" + Wording.printable(value.toString()) + "'";
  }

  /** Returns the name, type and value of each column. */
  static Stream<List<String>> columns() {
    return INPUTS.stream().map(one -> List.of(one.name, one.type, one.inHive));
  }

  static String asHiveQuery() {
    return INPUTS.stream()
        .map(one -> one.inHive + " AS `" + one.name + "`")
        .collect(joining(", ", "SELECT ", ""));
  }
}
