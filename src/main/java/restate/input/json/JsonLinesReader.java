package restate.input.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.base.Ascii;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;
import restate.error.Wording;
import restate.input.BadFileException;
import restate.input.InputLimits;
import restate.input.RawRecord;
import restate.input.RawRecordReader;
import restate.input.text.Line;
import restate.input.text.LineSplitter;
import restate.input.text.TextFile;
import restate.model.Dialect;
import restate.model.ReadSettings;

/** Reads one JSON object a line. */
public final class JsonLinesReader implements RawRecordReader {
  private final TextFile text;
  private final LineSplitter lines;

  public JsonLinesReader(TextFile text) {
    this.text = text;
    this.lines = text.lines();
  }

  @Override
  public @Nullable RawRecord next() {
    for (Line line; (line = lines.next()) != null; ) {
      if (line.problem() != null) {
        return RawRecord.malformed(line.number(), line.text(), line.problem());
      }
      if (!line.text().isBlank()) {
        return record(line);
      }
    }
    return null;
  }

  @Override
  public ReadSettings.Format format() {
    return ReadSettings.Format.JSONL;
  }

  @Override
  public String describe() {
    return "jsonl, " + text.describe();
  }

  @Override
  public Dialect dialect() {
    return text.dialect(format(), null);
  }

  @Override
  public boolean isEncodingGuessed() {
    return text.isEncodingGuessed();
  }

  @Override
  public void close() {
    lines.close();
  }

  public static RawRecord record(Line line) {
    try {
      if (!(JsonValues.read(line.text()) instanceof Map<?, ?> fields)) {
        return RawRecord.malformed(line.number(), line.text(), "the line is not a JSON object");
      }
      if (fields.size() > InputLimits.FIELDS) {
        throw InputLimits.tooWide(line.number());
      }
      List<String> names = fields.keySet().stream().map(String::valueOf).toList();
      return new RawRecord(
          line.number(), names, new ArrayList<>(fields.values()), line::text, null);
    } catch (IOException e) {
      String why =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : Failure.reason(e);
      if (line.ending().isEmpty() && why.startsWith("Unexpected end-of-input")) {
        throw new BadFileException(
            "it is truncated: it ends in the middle of the JSON on line " + line.number());
      }
      String gist =
          Ascii.truncate(
              why.replaceFirst("(?s) \\((start marker|for \\w+ starting).*|: (was )?expect.*", ""),
              120,
              "...");
      return RawRecord.malformed(
          line.number(), line.text(), "the line is not valid JSON: " + Wording.printable(gist));
    }
  }
}
