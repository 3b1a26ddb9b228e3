package restate.format.csv;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One record of delimited text.
 *
 * @param quoted the positions of the cells that were in quotes or had escapes, and so are never
 *     null
 * @param problem why the record could not be split, or null if it could
 */
record CsvRow(long line, List<String> values, BitSet quoted, String raw, @Nullable String problem) {
  /** The empty set that all records without quotes share. It must never be changed. */
  static final BitSet NONE_QUOTED = new BitSet();

  int size() {
    return values.size();
  }

  /** Returns the number of cells up to the last one that is not blank. */
  int filledWidth() {
    int width = values.size();
    while (width > 0 && values.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }

  /** Returns true for an empty line, or a line that has only separators. */
  boolean isBlank() {
    return problem == null && isBlankFrom(0);
  }

  boolean isBlankFrom(int first) {
    for (int i = first; i < values.size(); i++) {
      if (!values.get(i).isBlank()) {
        return false;
      }
    }
    return true;
  }
}
