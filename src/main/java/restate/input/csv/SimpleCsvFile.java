package restate.input.csv;

import java.util.List;
import java.util.Optional;
import restate.input.InputFile;
import restate.input.InputLimits;
import restate.input.RawRecordReader;
import restate.input.text.Line;
import restate.input.text.LineSplitter;
import restate.input.text.PickedLines;
import restate.input.text.TextFile;
import restate.model.ReadSpec;

/** A delimited file that is simple enough for most of its lines to be read each on its own. */
public final class SimpleCsvFile {
  /** A longer line is left to the general reader, which applies the limit on record size. */
  public static final int LONGEST_LINE = InputLimits.RECORD_BYTES / 2;

  private final InputFile file;
  private final TextFile text;
  private final ReadSpec readSpec;
  private final CsvDialect dialect;

  /** What a quote at the start of a field is. */
  public enum Quotes {
    TEXT,
    ENCLOSING,
    /** The meaning cannot be decided without looking at the whole file. */
    UNSETTLED
  }

  /** Where a line lies in the file, with its line break. */
  public record Place(long number, long start, long end) {}

  /**
   * Thrown when a record continues into lines that were not picked. The file must be read whole.
   */
  public static final class NotLineByLine extends RuntimeException {
    NotLineByLine(long line) {
      super("the quotes on line " + line + " run on into the next");
    }
  }

  private SimpleCsvFile(TextFile text, ReadSpec readSpec, CsvDialect dialect) {
    this.file = text.file();
    this.text = text;
    this.readSpec = readSpec;
    this.dialect = dialect;
  }

  static Optional<SimpleCsvFile> of(TextFile text, ReadSpec readSpec, CsvDialect dialect) {
    CsvRow header = dialect.header();
    boolean plain =
        text.breaksAtLineFeeds()
            && Separator.USUAL.contains(dialect.separator().delimiter())
            && !dialect.separator().padded()
            && dialect.trailingWidth() == dialect.width()
            && dialect.width() < InputLimits.FIELDS
            && (header == null || !header.raw().contains("\n"));
    return plain ? Optional.of(new SimpleCsvFile(text, readSpec, dialect)) : Optional.empty();
  }

  public char delimiter() {
    return dialect.separator().delimiter();
  }

  public int width() {
    return dialect.width();
  }

  public int timeField() {
    return dialect.timeField();
  }

  public String nullMarker() {
    return CsvReader.nullMarker(readSpec);
  }

  public Quotes quotes() {
    Boolean given = CsvReader.knownQuotes(text, readSpec).orElse(null);
    if (given != null) {
      return given ? Quotes.ENCLOSING : Quotes.TEXT;
    }
    return dialect.separator().impliesQuotes() && !readSpec.read().backslashEscapes()
        ? Quotes.ENCLOSING
        : Quotes.UNSETTLED;
  }

  /** Returns true if the file is uncompressed UTF-8, so that its lines can be read in place. */
  public boolean isBare() {
    return text.isBare();
  }

  /** Returns the first lines below the header that are not blank. */
  public List<String> sample() {
    return text.sample().stream()
        .filter(line -> line.number() > dialect.headerLine())
        .map(Line::text)
        .toList();
  }

  public boolean hasHeader() {
    return dialect.header() != null;
  }

  /**
   * Returns the length in bytes of the byte-order mark, title and header. The file must be {@link
   * #isBare bare}.
   */
  public long firstRowAt() {
    try (LineSplitter lines = text.lines()) {
      for (long line = 0; line < dialect.headerLine(); line++) {
        lines.advance();
      }
      return text.markLength() + lines.position();
    }
  }

  /**
   * Returns a reader of only these lines of a {@link #isBare bare} file. Any call on the reader may
   * throw {@link NotLineByLine}.
   */
  public RawRecordReader pick(List<Place> places) {
    return new CsvReader(text, readSpec, dialect, new PickedLines(file, text, places));
  }
}
