package restate.extension.rollup;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import restate.model.Column;
import restate.model.ColumnType;
import restate.sql.Quoting;

/**
 * Repeats a piece of SQL for each key or measure of a rollup. In the piece, {@code #} stands for
 * the column's number, {@code @} for its type and {@code ?} for its name. Each copy is preceded by
 * a comma.
 */
record RollupColumns(int keyCount, List<Column> columns) {
  private static final Pattern SIGN = Pattern.compile("[#@?]");

  /** Returns the names that the key or measure at this position has in the state table. */
  static List<String> stateNames(int at, int keyCount) {
    return at < keyCount
        ? List.of("k" + at)
        : List.of("m" + (at - keyCount), "e" + (at - keyCount));
  }

  String keys(String piece) {
    return inList(spell(columns.subList(0, keyCount), type -> piece));
  }

  String measures(String piece) {
    return measures(type -> piece);
  }

  String measures(Function<ColumnType, String> piece) {
    return inList(spell(measureColumns(), piece));
  }

  /**
   * Returns a condition that the measures with one prefix equal those with the other. Nulls count
   * as equal.
   */
  String allSame(String one, String other) {
    return String.join(" AND ", spell(measureColumns(), type -> same(type, one, other)));
  }

  /** Returns the same condition as {@link #allSame}, but tolerates rounding errors. */
  String allClose(String one, String other) {
    return String.join(" AND ", spell(measureColumns(), type -> close(type, one, other)));
  }

  /**
   * Compares one measure with a tolerance if it is floating-point, because the last digits of such
   * a sum vary with the order of the rows.
   */
  static String close(ColumnType type, String one, String other) {
    String same = same(type, one, other);
    String near = naming("abs(%1$s# - %2$s#) <= 1e-11 * least(abs(%1$s#), abs(%2$s#))", one, other);
    return isFloating(type) ? "(" + same + " OR coalesce(" + near + ", false))" : same;
  }

  static boolean isFloating(ColumnType type) {
    return type.kind() == ColumnType.Kind.DOUBLE || type.kind() == ColumnType.Kind.FLOAT;
  }

  /** Returns a window function's PARTITION BY clause, with the keys and any further expressions. */
  String partitionBy(String piece, String more) {
    String all = keys(piece) + more;
    return all.isEmpty() ? "" : "PARTITION BY " + all.substring(", ".length());
  }

  private static String same(ColumnType type, String one, String other) {
    String nan =
        isFloating(type)
            ? " OR (CAST(%1$s# AS string) = 'NaN' AND CAST(%2$s# AS string) = 'NaN')"
            : "";
    return naming(
        "coalesce(%1$s# = %2$s#" + nan + ", %1$s# IS NULL AND %2$s# IS NULL)", one, other);
  }

  private static String naming(String condition, String one, String other) {
    return condition.replace("%1$s", one).replace("%2$s", other);
  }

  private List<Column> measureColumns() {
    return columns.subList(keyCount, columns.size());
  }

  private static String inList(List<String> pieces) {
    return pieces.stream().map(piece -> ", " + piece).collect(joining());
  }

  private static List<String> spell(List<Column> some, Function<ColumnType, String> piece) {
    return IntStream.range(0, some.size())
        .mapToObj(at -> spell(piece.apply(some.get(at).type()), at, some.get(at)))
        .toList();
  }

  private static String spell(String piece, int number, Column column) {
    Map<String, String> meanings =
        Map.of(
            "#", "" + number, "@", Quoting.type(column.type()), "?", Quoting.name(column.name()));
    return SIGN.matcher(piece)
        .replaceAll(sign -> Matcher.quoteReplacement(meanings.get(sign.group())));
  }
}
