package restate.input.csv;

import com.google.common.base.CharMatcher;
import restate.input.text.LineSplitter;
import restate.input.text.TextFile;

/**
 * Settles whether a file of tabs, pipes or Ctrl-A quotes its fields, or has values that merely
 * start with a quote. A writer that quotes leaves signs, and one that does not leaves others.
 */
final class QuoteDetector {
  /** One kind of sign ahead by this many settles it, without reading on. */
  private static final int DECISIVE = 100;

  private QuoteDetector() {}

  static boolean isQuoted(TextFile text, CsvDialect dialect) {
    int lead = 0;
    try (LineSplitter lines = text.lines()) {
      CsvTokenizer tokenizer =
          new CsvTokenizer(lines::next, dialect.separator(), () -> true, dialect::isRow);
      for (CsvRow cells; Math.abs(lead) < DECISIVE && (cells = tokenizer.next()) != null; ) {
        lead += sign(cells, dialect);
      }
    }
    return lead > 0;
  }

  private static int sign(CsvRow cells, CsvDialect dialect) {
    if (cells.problem() != null) {
      return -1;
    }
    boolean needed = false;
    boolean bareWord = false;
    for (int i = 0; i < cells.size(); i++) {
      String value = cells.values().get(i);
      if (cells.quoted().get(i)) {
        needed |=
            i == dialect.timeField()
                || value.isEmpty()
                || CharMatcher.anyOf("\"\r\n" + dialect.separator().delimiter())
                    .matchesAnyOf(value);
      } else if (value.indexOf('"') >= 0) {
        return -1;
      } else {
        bareWord |= !value.matches("[-+0-9.,:/ TZeE]*|(?i)true|false|null|na|\\\\N");
      }
    }
    // Some writers quote all text, whether it needs it or not.
    return needed || (cells.quoted().cardinality() > 1 && !bareWord) ? 1 : 0;
  }
}
