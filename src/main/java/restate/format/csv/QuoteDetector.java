package restate.format.csv;

import com.google.common.base.CharMatcher;
import java.util.List;
import restate.format.text.LineSplitter;
import restate.format.text.TextFile;

/**
 * Decides whether a file delimited by tabs, pipes or Ctrl-A quotes its fields, or has values that
 * merely start with a quote. Each record can count as evidence for one answer or the other.
 */
final class QuoteDetector {
  /** Reading stops once the evidence for one answer leads by this many records. */
  private static final int DECISIVE = 100;

  private static final int RECORDS_COMPARED = 20_000;

  private QuoteDetector() {}

  /**
   * Reads the start of a file that has backslash escapes with and without quoting, and picks the
   * way that breaks fewer records. In a tie, a {@code \N} in a file without quotes indicates a
   * database dump.
   */
  static boolean isQuotedWithEscapes(TextFile text, CsvDialect dialect) {
    int[] broken = new int[2];
    int lead = 0;
    boolean anyQuoted = false;
    boolean anyNull = false;
    for (boolean quotes : List.of(false, true)) {
      try (LineSplitter lines = text.lines()) {
        Tokenizer tokenizer =
            new EscapedTokenizer(lines::next, dialect.separator(), () -> quotes, dialect::isRow);
        int left = RECORDS_COMPARED;
        for (CsvRow cells; left-- > 0 && (cells = tokenizer.next()) != null; ) {
          broken[quotes ? 1 : 0] +=
              cells.isBlank() || (cells.problem() == null && dialect.hasWidth(cells.values()))
                  ? 0
                  : 1;
          lead += quotes ? sign(cells, dialect) : 0;
          anyQuoted |= quotes && !cells.quoted().isEmpty();
          anyNull |= cells.values().contains(CsvReader.USUAL_NULL);
        }
      }
    }
    boolean usuallyQuoted =
        dialect.separator().impliesQuotes() || dialect.separator().delimiter() == ' ';
    return broken[0] != broken[1]
        ? broken[1] < broken[0]
        : lead > 0 || (usuallyQuoted && (anyQuoted || !anyNull));
  }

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
