package restate.format.csv;

import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.format.text.Line;
import restate.model.ReadSettings;

/** Groups the lines of delimited text into records, and splits those into cells. */
abstract class Tokenizer {
  private final Supplier<@Nullable Line> source;
  private final Predicate<List<String>> isRow;
  private final Deque<Line> unread = new ArrayDeque<>();
  final Separator separator;
  final BooleanSupplier quoting;

  /** The lines of the last record that may have had several. */
  final List<Line> taken = new ArrayList<>();

  /** Whether that record wanted another line, and got none. */
  boolean starved;

  Tokenizer(
      Supplier<@Nullable Line> source,
      Separator separator,
      BooleanSupplier quoting,
      Predicate<List<String>> isRow) {
    this.source = source;
    this.separator = separator;
    this.quoting = quoting;
    this.isRow = isRow;
  }

  /**
   * Returns the tokenizer for these settings. It reads from the source's present line.
   *
   * @param quoting asked only once a line needs the answer
   */
  static Tokenizer of(
      ReadSettings settings,
      Supplier<@Nullable Line> source,
      CsvDialect dialect,
      BooleanSupplier quoting) {
    return settings.backslashEscapes()
        ? new EscapedTokenizer(source, dialect.separator(), quoting, dialect::isRow)
        : new CsvTokenizer(source, dialect.separator(), quoting, dialect::isRow);
  }

  /** Returns the next record, or null at the end. */
  abstract @Nullable CsvRow next();

  /** Returns true if the next record starts at the source's next line. */
  final boolean isCaughtUp() {
    return unread.isEmpty();
  }

  /** Returns true if the last record ran into the end of the file, in the middle of a line. */
  final boolean endedInQuotes() {
    Line last = taken.get(taken.size() - 1);
    return starved && last.ending().isEmpty() && (taken.size() == 1 || !looksLikeRow(last));
  }

  final @Nullable Line nextLine() {
    return unread.isEmpty() ? source.get() : unread.pop();
  }

  final void putBack(Line line) {
    unread.push(line);
  }

  /**
   * Rejects a record's first line and puts the others back, so that a stray quote costs one line.
   */
  final CsvRow malformed(Line first, @Nullable String problem) {
    Lists.reverse(taken.subList(1, taken.size())).forEach(this::putBack);
    return new CsvRow(first.number(), List.of(), CsvRow.NONE_QUOTED, first.text(), problem);
  }

  /** Two stray quotes can pair up, and make one value of the rows between them. */
  final boolean swallowedRows() {
    return taken.size() > 1 && taken.stream().filter(this::looksLikeRow).count() > 1;
  }

  private boolean looksLikeRow(Line line) {
    return isRow.test(separator.split(line));
  }
}
