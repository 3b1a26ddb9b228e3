package restate.table.route.cluster;

import java.util.List;
import restate.model.ColumnType;

/**
 * How Hive is to read the lines of a file. None of the SQL here holds a user's text.
 *
 * @param groups the types of the regular expression's groups. The first is a whole standard line.
 * @param values an expression over the groups for each of the table's columns
 * @param headerBytes the offset before which lines are a title or the header
 */
record LineShape(
    String regex, List<ColumnType> groups, List<String> values, String eventKey, long headerBytes) {
  /** Returns the column name of a group, counting from 0. */
  static String group(int index) {
    return "g" + index;
  }
}
