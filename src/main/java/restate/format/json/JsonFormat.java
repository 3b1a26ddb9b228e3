package restate.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import restate.format.RawRecordReader;
import restate.format.ReadHints;
import restate.format.record.JsonValues;
import restate.format.text.TextFile;
import restate.model.ReadSettings;

/** Recognizes JSON, and chooses the reader for the way in which its records are laid out. */
public final class JsonFormat {
  private static final int SAMPLE_LINES = 10;
  private static final Pattern ARRAY = Pattern.compile("\\s*+\\[\\s*+[{\\]]");
  private static final Pattern OBJECT = Pattern.compile("[\\s\\x1e]*+\\{\\s*+\"");
  private static final Pattern MORE_FIELDS = Pattern.compile("[\t\u0001|;,](?!\\s*+(?:\\{|$))");

  private JsonFormat() {}

  public static RawRecordReader open(TextFile text, ReadSettings settings) {
    if (text.file().hints().rules() == ReadHints.Rules.LEGACY) {
      return new JsonLinesReader(text);
    }
    return settings.records() != null || ARRAY.matcher(text.head()).lookingAt()
        ? new JsonDocumentReader(text, settings.records())
        : new JsonSequenceReader(text);
  }

  public static boolean recognizes(TextFile text) {
    String head = text.head();
    boolean opens = ARRAY.matcher(head).lookingAt() || OBJECT.matcher(head).lookingAt();
    if (opens
        && text.file().hints().rules() != ReadHints.Rules.LEGACY
        && !isFirstOfSeveralFields(head)) {
      return true;
    }
    List<String> lines =
        text.sample().stream().map(line -> line.text().strip()).limit(SAMPLE_LINES).toList();
    return lines.stream().anyMatch(JsonValues::isObject)
        || (OBJECT.matcher(head).lookingAt() && !lines.get(0).matches("(?s).*\\}[\t\u0001|;].*"));
  }

  /** Returns the paths in the file's first object that lead to an array of objects. */
  public static List<String> arrayPaths(TextFile text) {
    List<String> paths = new ArrayList<>();
    try (JsonParser parser = JsonDocumentReader.parser(text)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        while (parser.nextToken() != null && !parser.getParsingContext().inRoot()) {
          if (parser.currentToken() == JsonToken.START_ARRAY) {
            String pointer = parser.getParsingContext().getParent().pathAsPointer().toString();
            if (parser.nextToken() == JsonToken.START_OBJECT) {
              paths.add(
                  pointer.substring(1).replace('/', '.').replace("~1", "/").replace("~0", "~"));
            }
            while (parser.skipChildren().currentToken() != JsonToken.END_ARRAY
                || parser.getParsingContext().inArray()) {
              parser.nextToken();
            }
          }
        }
      }
      return paths;
    } catch (IOException broken) {
      return paths;
    }
  }

  /** A JSON value may also be the first field of a delimited line. */
  private static boolean isFirstOfSeveralFields(String head) {
    try (JsonParser parser = JsonValues.JSON.createParser(head)) {
      parser.nextToken();
      int end = (int) parser.skipChildren().currentLocation().getCharOffset();
      return MORE_FIELDS.matcher(head).region(end, head.length()).lookingAt();
    } catch (IOException longOrBroken) {
      return false;
    }
  }
}
