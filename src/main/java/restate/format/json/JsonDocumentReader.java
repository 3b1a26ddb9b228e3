package restate.format.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.format.Format;
import restate.format.record.BadFileException;
import restate.format.record.JsonValues;
import restate.format.record.RawRecord;
import restate.format.text.TextFile;
import restate.format.text.TextReader;
import restate.format.text.TextRewrite;
import restate.storage.Location;

/**
 * Reads records from arrays, at the top of the file or at {@code source.records} in each of its
 * documents. It holds one record at a time. A record's line is its number. Nothing marks where a
 * record starts, so a fault in the syntax refuses the file.
 */
final class JsonDocumentReader extends TextReader {
  private JsonParser parser;
  private Runnable beforeRecord = () -> {};
  private final @Nullable String path;

  /** The rest of the path below each object that the parser is in, from the innermost out. */
  private final Deque<String> paths = new ArrayDeque<>();

  private boolean inArray;
  private boolean found;
  private long number;

  JsonDocumentReader(TextFile text, Format format, @Nullable String path) {
    super(text, format);
    this.path = path;
    this.parser = parser(text);
  }

  static JsonParser parser(TextFile text) {
    try {
      return JsonValues.JSON.createParser(new InputStreamReader(text.utf8(), UTF_8.newDecoder()));
    } catch (IOException e) {
      throw text.corrupt(e);
    }
  }

  @Override
  public @Nullable RawRecord next() {
    try {
      for (JsonToken token; (token = parser.nextToken()) != null; ) {
        if (inArray
            ? token != JsonToken.END_ARRAY
            : path == null && token != JsonToken.START_ARRAY) {
          beforeRecord.run();
          return record(JsonValues.parse(parser, number + 1));
        } else if (inArray || path == null) {
          inArray = !inArray;
        } else {
          follow(token, path);
        }
      }
      return null;
    } catch (JsonProcessingException e) {
      throw new BadFileException(
          "its JSON is truncated or broken on line "
              + parser.currentLocation().getLineNr()
              + ", column "
              + parser.currentLocation().getColumnNr()
              + ", after "
              + Wording.count(number, "record"));
    } catch (IOException e) {
      throw text().corrupt(e);
    }
  }

  @Override
  public void copyWithout(BitSet leftOut, OutputStream out) throws IOException {
    new TextRewrite(text()).write(out, utf8 -> copyTokens(leftOut, UnaryOperator.identity(), utf8));
  }

  /** The names that lead to the records stay. */
  @Override
  public Optional<Location.Content> withEnvelope(UnaryOperator<String> change) {
    if (path == null) {
      return Optional.empty();
    }
    String names = "." + path.toLowerCase(Locale.ROOT) + ".";
    UnaryOperator<String> exceptNames =
        text ->
            names.contains("." + text.toLowerCase(Locale.ROOT) + ".") ? text : change.apply(text);
    TextRewrite rewrite = new TextRewrite(text());
    return Optional.of(
        out -> rewrite.write(out, utf8 -> copyTokens(new BitSet(), exceptNames, utf8)));
  }

  private void copyTokens(BitSet leftOut, UnaryOperator<String> envelope, OutputStream utf8)
      throws IOException {
    try (JsonGenerator copy = JsonValues.JSON.createGenerator(CloseShieldOutputStream.wrap(utf8))) {
      copy.setRootValueSeparator(new SerializedString("\n"));
      CopyingParser copying = new CopyingParser(parser, copy, envelope);
      parser = copying;
      beforeRecord = () -> copying.mute(leftOut.get(Math.toIntExact(number + 1)));
      while (next() != null) {
        copying.endRecord();
      }
    }
  }

  @Override
  public boolean keepsLines() {
    return false;
  }

  @Override
  public void close() {
    try {
      parser.close();
    } catch (IOException e) {
      throw text().corrupt(e);
    }
  }

  private RawRecord record(JsonValues.Parsed parsed) {
    Supplier<String> raw = () -> JsonValues.write(parsed.value());
    return parsed.flaw() == null
        ? JsonRecords.of(++number, parsed.value(), raw)
        : JsonRecords.invalid(++number, raw.get(), Wording.printable(parsed.flaw()));
  }

  /** Takes one step towards the array, or past something else in its document. */
  private void follow(JsonToken token, String whole) throws IOException {
    if (token == JsonToken.START_OBJECT) {
      paths.push(whole);
      found = false;
    } else if (token == JsonToken.FIELD_NAME) {
      enter(parser.currentName(), paths.element());
    } else if (token != JsonToken.END_OBJECT || (paths.size() == 1 && !found)) {
      throw new BadFileException(
          "the JSON on line "
              + parser.currentLocation().getLineNr()
              + " has no array at "
              + Wording.quoted(whole)
              + ", which source.records names. If the file holds no events, add it to source.ignore");
    } else {
      paths.pop();
    }
  }

  private void enter(String name, String rest) throws IOException {
    JsonToken value = parser.nextToken();
    if (rest.equalsIgnoreCase(name)
        && (value == JsonToken.START_ARRAY || value == JsonToken.VALUE_NULL)) {
      found = true;
      inArray = value == JsonToken.START_ARRAY;
    } else if (value == JsonToken.START_OBJECT
        && rest.regionMatches(true, 0, name + ".", 0, name.length() + 1)) {
      paths.push(rest.substring(name.length() + 1));
    } else {
      parser.skipChildren();
    }
  }
}
