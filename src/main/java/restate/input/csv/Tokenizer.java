package restate.input.csv;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.input.text.Line;
import restate.model.ReadSettings;

/** Groups the lines of delimited text into records, and splits those into cells. */
public interface Tokenizer {
  /**
   * Returns the tokenizer for these settings. It reads from the source's present line.
   *
   * @param quoting asked only once a line needs the answer
   * @param isRow whether these cells could be a whole row of the table
   */
  static Tokenizer of(
      ReadSettings settings,
      Supplier<@Nullable Line> source,
      Separator separator,
      BooleanSupplier quoting,
      Predicate<List<String>> isRow) {
    return settings.backslashEscapes()
        ? new EscapedTokenizer(source, separator, quoting, isRow)
        : new CsvTokenizer(source, separator, quoting, isRow);
  }

  /** Returns the next record, or null at the end. */
  @Nullable CsvRow next();

  /** Returns true if the next record starts at the source's next line. */
  boolean isCaughtUp();

  /** Returns true if the last record ran into the end of the file, in the middle of a line. */
  boolean endedInQuotes();
}
