package restate.format.text;

import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.format.Format;
import restate.format.record.RawRecord;

/** Reads a format in which each line that is not blank is one record, whatever the others are. */
public final class LineReader extends TextReader {
  private final LineSplitter lines;
  private final Function<Line, RawRecord> parser;

  /** The parser gets only lines that could be decoded. */
  public LineReader(TextFile text, Format format, Function<Line, RawRecord> parser) {
    super(text, format);
    this.parser = parser;
    this.lines = text.lines();
  }

  @Override
  public @Nullable RawRecord next() {
    for (Line line; (line = lines.next()) != null; ) {
      if (line.problem() != null) {
        return line.rejected(line.problem());
      } else if (!line.text().isBlank()) {
        return parser.apply(line);
      }
    }
    return null;
  }

  @Override
  public Optional<Splitting> splitting() {
    return text().isSplittable() && !text().file().hints().isLegacy()
        ? Optional.of(lines)
        : Optional.empty();
  }

  @Override
  public void close() {
    lines.close();
  }
}
