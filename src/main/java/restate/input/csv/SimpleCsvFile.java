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
  private final ReadSpec recipe;
  private final CsvDialect layout;
  private final Consumer<FastLineScanner> lanes;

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
    public NotLineByLine(long line) {
      super("the quotes on line " + line + " run on into the next");
    }
  }

  private SimpleCsvFile(
      TextFile text, ReadSpec recipe, CsvDialect layout, Consumer<FastLineScanner> lanes) {
    this.file = text.file();
    this.text = text;
    this.recipe = recipe;
    this.layout = layout;
    this.lanes = lanes;
  }

  public static Optional<SimpleCsvFile> of(
      TextFile text, ReadSpec recipe, CsvDialect layout, Consumer<FastLineScanner> lanes) {
    CsvRow header = layout.header();
    boolean plain =
        text.breaksAtLineFeeds()
            && Separator.USUAL.contains(layout.separator().delimiter())
            && !layout.separator().padded()
            && layout.trailingWidth() == layout.width()
            && layout.width() < InputLimits.FIELDS
            && (header == null || !header.raw().contains("\n"));
    return plain ? Optional.of(new SimpleCsvFile(text, recipe, layout, lanes)) : Optional.empty();
  }

  public char delimiter() {
    return layout.separator().delimiter();
  }

  public int width() {
    return layout.width();
  }

  public int timeField() {
    return layout.timeField();
  }

  public String nullMarker() {
    return CsvReader.nullMarker(recipe);
  }

  public Quotes quotes() {
    Boolean given = CsvReader.knownQuotes(text, recipe).orElse(null);
    if (given != null) {
      return given ? Quotes.ENCLOSING : Quotes.TEXT;
    }
    return layout.separator().impliesQuotes() ? Quotes.ENCLOSING : Quotes.UNSETTLED;
  }

  /** Whether its bytes beyond ASCII are to be taken for UTF-8. Any thread may ask. */
  public boolean isUtf8() {
    return !text.fallsBack();
  }

  /** Before the first record is read. */
  public void use(FastLineScanner lane) {
    lanes.accept(lane);
  }

  /** Whether the file's bytes are its lines: UTF-8, and not compressed. */
  public boolean isBare() {
    return text.isBare();
  }

  /** The first lines below the header that are not blank. */
  public List<String> sample() {
    return text.sample().stream()
        .filter(line -> line.number() > layout.headerLine())
        .map(Line::text)
        .toList();
  }

  public boolean hasHeader() {
    return layout.header() != null;
  }

  /** Of a bare file: how many bytes its byte-order mark, title and header take up. */
  public long firstRowAt() {
    try (LineSplitter lines = text.lines()) {
      for (long line = 0; line < layout.headerLine(); line++) {
        lines.advance();
      }
      return text.markLength() + lines.position();
    }
  }

  /** Of a bare file: the records of these lines alone. Any call may throw {@link NotLineByLine}. */
  public RawRecordReader pick(List<Place> places) {
    return new CsvReader(text, recipe, layout, new PickedLines(file, text, places));
  }
}
