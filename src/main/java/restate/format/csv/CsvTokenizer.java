package restate.format.csv;

import com.google.common.base.Throwables;
import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.Reader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.format.record.BadFileException;
import restate.format.record.InputLimits;
import restate.format.text.Line;

/**
 * Groups lines into records. FastCSV parses the records that have quotes, and is fed one line at a
 * time. That keeps each record's raw text known, and a stray quote rejects only its own line.
 */
final class CsvTokenizer extends Tokenizer {
  static final String UNCLOSED = "a quote is never closed";

  // These Unicode noncharacters, which no text has, stand in for a CR or LF that ends no line.
  private static final char INNER_RETURN = '\uFFFF';
  private static final char INNER_FEED = '\uFFFE';

  private @Nullable Iterator<CsvRow> parser;
  private long fedChars;

  /** See {@link Tokenizer#of}. */
  CsvTokenizer(
      Supplier<@Nullable Line> source,
      Separator separator,
      BooleanSupplier quoting,
      Predicate<List<String>> isRow) {
    super(source, separator, quoting, isRow);
  }

  @Override
  @Nullable CsvRow next() {
    Line line = nextLine();
    if (line == null) {
      return null;
    }
    if (!opensQuote(line.text()) || !quoting.getAsBoolean()) {
      return new CsvRow(
          line.number(), separator.split(line), CsvRow.NONE_QUOTED, line.text(), line.problem());
    }
    putBack(line);
    taken.clear();
    fedChars = 0;
    starved = false;
    String problem;
    try {
      CsvRow cells = parser().next();
      if (!starved && !swallowedRows()) {
        return cells;
      }
      problem = UNCLOSED;
    } catch (CsvParseException e) {
      Throwables.getCausalChain(e).forEach(CsvTokenizer::rethrowIfOurs);
      problem =
          starved || taken.size() > 1
              ? UNCLOSED
              : line.text().contains("\\\"")
                  ? "text follows a closing quote; if a backslash escapes quotes here, set source.escapes to backslash"
                  : "text follows a closing quote; if quotes mean nothing here, set source.quotes to false";
    }
    parser = null;
    return malformed(line, problem);
  }

  private boolean opensQuote(String text) {
    for (int at = text.indexOf('"'); at >= 0; at = text.indexOf('"', at + 1)) {
      int before = separator.padded() && text.startsWith(" ", at - 1) ? at - 2 : at - 1;
      if (before < 0 || text.charAt(before) == separator.delimiter()) {
        return true;
      }
    }
    return false;
  }

  private static void rethrowIfOurs(Throwable cause) {
    Throwables.throwIfInstanceOf(cause, BadFileException.class);

    Throwables.throwIfInstanceOf(cause, Failure.class);
  }

  private Iterator<CsvRow> parser() {
    if (parser == null) {
      parser =
          CsvReader.builder()
              .fieldSeparator(separator.delimiter())
              .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
              .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
              .maxBufferSize(4 * InputLimits.RECORD_BYTES)
              .build(new Collector(), new Feed())
              .iterator();
    }
    return parser;
  }

  /** Gives the parser the next line only when it has used up the last. */
  private final class Feed extends Reader {
    private String text = "";
    private int at;

    @Override
    public int read(char[] buffer, int offset, int length) {
      if (at == text.length()) {
        Line line = fedChars > InputLimits.RECORD_BYTES ? null : nextLine();
        if (line == null) {
          starved = true;
          return -1;
        }

        text =
            separator
                    .unpad(line.text(), !taken.isEmpty())
                    .replace('\r', INNER_RETURN)
                    .replace('\n', INNER_FEED)
                + (line.ending().isEmpty() ? "\n" : line.ending());
        at = 0;
        taken.add(line);
        // A line costs memory beyond its characters, which matters for millions of empty ones.
        fedChars += text.length() + 16;
      }
      int count = Math.min(length, text.length() - at);
      text.getChars(at, at + count, buffer, offset);
      at += count;
      return count;
    }

    @Override
    public void close() {}
  }

  private final class Collector extends AbstractBaseCsvCallbackHandler<CsvRow> {
    private List<String> values = new ArrayList<>();
    private BitSet quoted = new BitSet();

    @Override
    protected void handleBegin(long startingLine) {
      values = new ArrayList<>();
      quoted = new BitSet();
    }

    @Override
    protected void handleField(int index, char[] buffer, int offset, int length, boolean inQuotes) {
      if (index >= InputLimits.FIELDS) {
        throw InputLimits.tooWide(taken.get(0).number());
      }
      values.add(
          new String(buffer, offset, length).replace(INNER_RETURN, '\r').replace(INNER_FEED, '\n'));
      quoted.set(index, inQuotes);
    }

    @Override
    protected CsvRow buildRecord() {
      StringBuilder raw = new StringBuilder();
      String problem = null;
      for (int i = 0; i < taken.size(); i++) {
        Line line = taken.get(i);
        raw.append(line.text()).append(i + 1 < taken.size() ? line.ending() : "");
        problem = problem == null ? line.problem() : problem;
      }
      if (raw.indexOf("" + INNER_RETURN) >= 0 || raw.indexOf("" + INNER_FEED) >= 0) {
        problem = "it holds U+FFFE or U+FFFF, which are no characters";
      }
      return new CsvRow(taken.get(0).number(), values, quoted, raw.toString(), problem);
    }
  }
}
