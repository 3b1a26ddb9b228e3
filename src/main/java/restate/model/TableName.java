package restate.model;

import java.util.Locale;
import java.util.regex.Pattern;

/** A table with its database, in lower case. */
public record TableName(String database, String table) {
  public static final int LONGEST = 128;
  private static final Pattern PART = Pattern.compile("[a-z0-9_]{1," + LONGEST + "}");

  public TableName {
    if (!PART.matcher(database).matches() || !PART.matcher(table).matches()) {
      throw new IllegalArgumentException(
          "write table or database.table, in letters, digits and underscores");
    }
  }

  public static TableName parse(String text) {
    String name = text.toLowerCase(Locale.ROOT);
    int dot = name.indexOf('.');
    return new TableName(dot < 0 ? "default" : name.substring(0, dot), name.substring(dot + 1));
  }

  @Override
  public String toString() {
    return database + "." + table;
  }
}
