package restate.format.json;

import org.jspecify.annotations.Nullable;
import restate.format.record.RawRecord;
import restate.format.text.Line;
import restate.format.text.LineSplitter;
import restate.format.text.TextFile;
import restate.format.text.TextReader;
import restate.model.ReadSettings;

/** Reads exactly one JSON object from each line, as release 0.1.0 did, for the files it loaded. */
final class JsonLinesReader extends TextReader {
  private final LineSplitter lines;

  JsonLinesReader(TextFile text) {
    super(text, ReadSettings.Format.JSONL);
    this.lines = text.lines();
  }

  @Override
  public @Nullable RawRecord next() {
    for (Line line; (line = lines.next()) != null; ) {
      if (!line.text().isBlank()) {
        return JsonRecords.of(line);
      }
    }
    return null;
  }

  @Override
  public void close() {
    lines.close();
  }
}
