package restate.model;

import java.util.Locale;
import java.util.regex.Pattern;

/** A column. Its name is in lower case, as Hive keeps it. */
public record Column(String name, ColumnType type) {
  /** The metastore splits its lists of column names on these characters, even in quotes. */
  private static final Pattern UNUSABLE = Pattern.compile("[.:,;`\\p{Cntrl}]|\\$\\{|^\\s|\\s$|^#");

  public Column {
    name = name.toLowerCase(Locale.ROOT);
    if (name.isEmpty() || UNUSABLE.matcher(name).find()) {
      throw new IllegalArgumentException(
          "a column's name cannot hold . : , ; ` ${ or control characters, start with # or be"
              + " padded");
    }
  }

  @Override
  public String toString() {
    return name + " " + type;
  }

  /** Returns the name in lower case, with an underscore for what a column's name cannot have. */
  public static String usableName(String name) {
    return UNUSABLE.matcher(name.toLowerCase(Locale.ROOT)).replaceAll("_");
  }
}
