package restate.sql;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.TableName;

/**
 * Quotes names and text, which enter SQL in no other way. Only HiveQL from the configuration goes
 * in as written.
 */
public final class Quoting {
  private Quoting() {}

  public static String name(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  public static String name(TableName table) {
    return name(table.database()) + "." + name(table.table());
  }

  public static String type(ColumnType type) {
    return type.spell(Quoting::name);
  }

  /**
   * Returns the values for an IN list. IN cannot be empty, so an empty collection gives one value
   * that matches no key.
   */
  public static String list(Collection<String> texts) {
    return texts.isEmpty()
        ? literal("-")
        : texts.stream().map(Quoting::literal).collect(joining(", "));
  }

  public static String properties(Map<String, String> values) {
    return values.entrySet().stream()
        .map(one -> literal(one.getKey()) + " = " + literal(one.getValue()))
        .sorted()
        .collect(joining(", "));
  }

  public static String column(Column column) {
    return name(column.name()) + " " + type(column.type());
  }

  /**
   * Quotes a string. The dollar sign is escaped too, because Hive substitutes <code>${x}</code>
   * even inside a literal.
   */
  public static String literal(String text) {
    StringBuilder out = new StringBuilder("'");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '\'' || c == '\\') {
        out.append('\\').append(c);
      } else if (c == '$' || Character.isISOControl(c)) {
        out.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        out.append(c);
      }
    }
    return out.append('\'').toString();
  }
}
