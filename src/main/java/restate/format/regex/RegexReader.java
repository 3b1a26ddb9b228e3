package restate.format.regex;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.format.record.RawRecord;
import restate.format.text.Line;
import restate.format.text.LineSplitter;
import restate.format.text.TextFile;
import restate.format.text.TextReader;
import restate.model.ReadSettings;

/** Reads the lines of a file through {@link RegexRecords}. */
public final class RegexReader extends TextReader {
  private final LineSplitter lines;
  private final RegexRecords records;

  public RegexReader(TextFile text, ReadSettings settings) {
    super(text, ReadSettings.Format.REGEX);
    this.records = new RegexRecords(settings);
    this.lines = text.lines();
  }

  @Override
  public @Nullable RawRecord next() {
    for (Line line; (line = lines.next()) != null; ) {
      if (line.problem() != null) {
        return RawRecord.malformed(line.number(), line.text(), line.problem());
      } else if (!line.text().isBlank()) {
        return records.of(line);
      }
    }
    return null;
  }

  @Override
  public Optional<Splitting> splitting() {
    return text().isSplittable() ? Optional.of(lines) : Optional.empty();
  }

  @Override
  public void close() {
    lines.close();
  }
}
