package restate.format.csv;

import java.util.Optional;
import restate.format.record.InputLimits;
import restate.format.text.TextFile;
import restate.model.ReadSpec;

/** A delimited file that is simple enough for most of its lines to be read each on its own. */
public final class SimpleCsvFile {
  /** A longer line is left to the general reader, which applies the limit on record size. */
  public static final int LONGEST_LINE = InputLimits.RECORD_BYTES / 2;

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

  private SimpleCsvFile(TextFile text, ReadSpec readSpec, CsvDialect dialect) {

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
}
