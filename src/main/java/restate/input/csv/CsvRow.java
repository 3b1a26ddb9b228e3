package restate.input.csv;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One record of delimited text.
 *
 * @param quoted the positions of the cells that were in quotes or had escapes, and so are never
 *     null
 * @param problem why it could not be split, if so
 */
public record CsvRow(
    long line, List<String> values, BitSet quoted, String raw, @Nullable String problem) {
  /** Shared by the records without quotes, and never changed. */
  static final BitSet NONE_QUOTED = new BitSet();

  int size() {
    return values.size();
  }

  /** How many cells there are up to the last that is not empty. */
  int filledWidth() {
    int width = values.size();
    while (width > 0 && values.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }

  /** An empty line, or one of bare separators. */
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
