package restate.input.csv;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.input.InputFile;
import restate.input.InputLimits;
import restate.input.RawRecordReader;
import restate.input.text.FastLineScanner;
import restate.input.text.Line;
import restate.input.text.LineSplitter;
import restate.input.text.PickedLines;
import restate.input.text.TextFile;
import restate.model.ReadSpec;

/** A delimited file that is simple enough for most of its lines to be read each on its own. */
public final class SimpleCsvFile {
  /** A longer line is not plain, which leaves it to the general reader to apply the limit. */
  public static final int LONGEST_LINE = InputLimits.RECORD_BYTES / 2;

  private final InputFile file;
  private final TextFile text;
  private final ReadSpec readSpec;
  private final CsvDialect dialect;
  private final Consumer<FastLineScanner> scanners;

  /** What a quote at the start of a field is. */
  public enum Quotes {
    TEXT,
    ENCLOSING,
    /** It takes a look at the whole file to say. */
    UNSETTLED
  }

  /** Where a line lies in the file, with its line break. */
  public record Place(long number, long start, long end) {}

  /** A record runs on into lines that were not picked, so the file must be read whole. */
  public static final class NotLineByLine extends RuntimeException {
    NotLineByLine(long line) {
      super("the quotes on line " + line + " run on into the next");
    }
  }

  private SimpleCsvFile(
      TextFile text, ReadSpec readSpec, CsvDialect dialect, Consumer<FastLineScanner> scanners) {
    this.file = text.file();
    this.text = text;
    this.readSpec = readSpec;
    this.dialect = dialect;
    this.scanners = scanners;
  }

  static Optional<SimpleCsvFile> of(
      TextFile text, ReadSpec readSpec, CsvDialect dialect, Consumer<FastLineScanner> scanners) {
    CsvRow header = dialect.header();
    boolean plain =
        text.breaksAtLineFeeds()
            && !readSpec.read().backslashEscapes()
            && Separator.USUAL.contains(dialect.separator().delimiter())
            && !dialect.separator().padded()
            && dialect.trailingWidth() == dialect.width()
            && dialect.width() < InputLimits.FIELDS
            && (header == null || !header.raw().contains("\n"));
    return plain
        ? Optional.of(new SimpleCsvFile(text, readSpec, dialect, scanners))
        : Optional.empty();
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
    return dialect.separator().impliesQuotes() ? Quotes.ENCLOSING : Quotes.UNSETTLED;
  }

  /** Whether its bytes beyond ASCII are to be taken for UTF-8. Any thread may ask. */
  public boolean isUtf8() {
    return !text.fallsBack();
  }

  /** Before the first record is read. */
  public void use(FastLineScanner fastPath) {
    scanners.accept(fastPath);
  }

  /** Whether the file's bytes are its lines: UTF-8, and not compressed. */
  public boolean isBare() {
    return text.isBare();
  }

  /** The first lines below the header that are not blank. */
  public List<String> sample() {
    return text.sample().stream()
        .filter(line -> line.number() > dialect.headerLine())
        .map(Line::text)
        .toList();
  }

  public boolean hasHeader() {
    return dialect.header() != null;
  }

  /** Of a bare file: how many bytes its byte-order mark, title and header take up. */
  public long firstRowAt() {
    try (LineSplitter lines = text.lines()) {
      for (long line = 0; line < dialect.headerLine(); line++) {
        lines.advance();
      }
      return text.markLength() + lines.position();
    }
  }

  /** Of a bare file: the records of these lines alone. Any call may throw {@link NotLineByLine}. */
  public RawRecordReader pick(List<Place> places) {
    return new CsvReader(text, readSpec, dialect, new PickedLines(file, text, places));
  }
}
