package restate.format.csv;

import com.google.common.base.CharMatcher;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.format.record.InputLimits;
import restate.format.text.BackslashEscapes;
import restate.format.text.Line;

/**
 * Splits delimited text that has backslash escapes, which no CSV library reads in both of their
 * dialects. Without quotes, as PostgreSQL and MySQL write, a backslash escapes anywhere, even a
 * delimiter or a line break. With quotes, as Spark writes, it escapes only inside them.
 */
final class EscapedTokenizer extends Tokenizer {
  /** PostgreSQL ends the rows of a dump with this line. */
  private static final String END_OF_DATA = "\\.";

  private final StringBuilder text = new StringBuilder();

  /** Thrown when a record cannot be split. The message gives the reason. */
  private static final class Malformed extends Exception {
    Malformed(String why) {
      super(why, null, false, false);
    }
  }

  EscapedTokenizer(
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
    if (CharMatcher.anyOf("\"\\").matchesNoneOf(line.text()) || line.text().equals(END_OF_DATA)) {
      List<String> cells = line.text().equals(END_OF_DATA) ? List.of("") : separator.split(line);
      return new CsvRow(line.number(), cells, CsvRow.NONE_QUOTED, line.text(), line.problem());
    }
    taken.clear();
    taken.add(line);
    text.setLength(0);
    text.append(line.text());
    starved = false;
    try {
      return split(line.number(), quoting.getAsBoolean());
    } catch (Malformed e) {
      return malformed(line, e.getMessage());
    }
  }

  private CsvRow split(long number, boolean quotes) throws Malformed {
    List<String> values = new ArrayList<>();
    BitSet literal = new BitSet();
    String problem = null;
    for (int at = 0; at <= text.length(); ) {
      if (values.size() >= InputLimits.FIELDS) {
        throw InputLimits.tooWide(number);
      }
      int end;
      if (quotes && at < text.length() && text.charAt(at) == '"') {
        literal.set(values.size());
        end = quoted(at + 1, values);
      } else {
        end = endOfBare(at, !quotes);
        String cell = text.substring(at, end);
        boolean escaped = !quotes && cell.contains("\\") && !cell.equals(CsvReader.USUAL_NULL);
        literal.set(values.size(), escaped);
        values.add(escaped ? BackslashEscapes.decode(cell) : cell);
        if (escaped && BackslashEscapes.firstUnknown(cell).isPresent()) {
          problem =
              "a backslash starts no known escape. If it escapes only inside quotes, as Spark writes, set source.quotes to true";
        }
      }
      at =
          separator.padded() && end + 1 < text.length() && text.charAt(end + 1) == ' '
              ? end + 2
              : end + 1;
    }
    return row(values, literal, quotes, problem);
  }

  private CsvRow row(List<String> values, BitSet literal, boolean quotes, @Nullable String problem)
      throws Malformed {
    if (quotes && swallowedRows()) {
      throw new Malformed(CsvTokenizer.UNCLOSED);
    }
    String first =
        taken.stream().map(Line::problem).filter(Objects::nonNull).findFirst().orElse(problem);
    return new CsvRow(taken.get(0).number(), values, literal, text.toString(), first);
  }

  /** Adds the value that starts after an opening quote, and returns where its field ends. */
  private int quoted(int from, List<String> values) throws Malformed {
    StringBuilder escaped = new StringBuilder();
    int at = from;
    for (char next;
        (next = charAt(at++)) != '"' || (at < text.length() && text.charAt(at) == '"'); ) {
      // A doubled quote is taken as an escaped one.
      escaped.append(next == '"' ? '\\' : next);
      if (next == '"' || next == '\\') {
        escaped.append(charAt(at++));
      }
    }
    if (at < text.length() && text.charAt(at) != separator.delimiter()) {
      throw new Malformed(
          taken.size() > 1
              ? CsvTokenizer.UNCLOSED
              : "text follows a closing quote; see source.quotes and source.escapes");
    }
    values.add(BackslashEscapes.decode(escaped.toString()));
    return at;
  }

  private char charAt(int at) throws Malformed {
    if (at >= text.length() && !continueOnNextLine()) {
      throw new Malformed(CsvTokenizer.UNCLOSED);
    }
    return text.charAt(at);
  }

  private int endOfBare(int from, boolean escapes) throws Malformed {
    int at = from;
    while (at < text.length() && text.charAt(at) != separator.delimiter()) {
      if (escapes && text.charAt(at) == '\\' && ++at == text.length() && !continueOnNextLine()) {
        throw new Malformed("it ends in a backslash that escapes nothing");
      }
      at++;
    }
    return at;
  }

  private boolean continueOnNextLine() {
    // A line costs memory beyond its characters, which matters for millions of empty ones.
    Line next = text.length() + 16L * taken.size() > InputLimits.RECORD_BYTES ? null : nextLine();
    starved = next == null;
    if (next != null) {
      text.append(taken.get(taken.size() - 1).ending()).append(next.text());
      taken.add(next);
    }
    return !starved;
  }
}
