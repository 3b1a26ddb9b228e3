package restate.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.format.text.FeedTrial;
import restate.format.text.TextFile;

/** Finds for {@code init} the array in which a feed's documents have their records. */
final class RecordArrays {
  private static final int MOST_TRIED = 10;
  private static final Set<String> WRAPPERS = Set.of("records", "logevents", "events", "batch");

  private RecordArrays() {}

  /**
   * An array holds the records if its elements have times, and the object around it is no event.
   */
  static Optional<FeedTrial> find(FeedTrial plain) {
    TextFile text = plain.firstText().orElse(null);
    if (text == null) {
      return Optional.empty();
    }
    List<String> paths = text.head().stripLeading().startsWith("{") ? arrayPaths(text) : List.of();
    boolean isEvent =
        plain.records() <= plain.paths().size() ? plain.hasEventTimes() : plain.hasTimes();
    List<String> fields = plain.fields();
    Map<String, FeedTrial> arrays = new LinkedHashMap<>();
    for (String path : Iterables.concat(paths, Iterables.filter(fields, RecordArrays::isWrapper))) {
      if ((!isEvent || isWrapper(path)) && arrays.size() < MOST_TRIED) {
        arrays.putIfAbsent(path, plain.guessed(JsonFormat.KEY, path, whatIsLeft(fields, path)));
      }
    }
    arrays.values().removeIf(trial -> !trial.hasTimes());
    if (arrays.size() > 1) {
      throw new Failure(
          ErrorCode.USAGE,
          "The files have events in several arrays: "
              + Wording.some(arrays.keySet())
              + ". A table takes one. Choose it with: --source records=NAME");
    }
    return arrays.values().stream().findFirst();
  }

  private static boolean isWrapper(String path) {
    return WRAPPERS.contains(path.toLowerCase(Locale.ROOT));
  }

  private static String whatIsLeft(List<String> fields, String path) {
    List<String> others =
        fields.stream().filter(field -> !(path + ".").startsWith(field + ".")).toList();
    return "the array that holds the events"
        + (others.isEmpty() ? "" : "; these are not loaded: " + Wording.some(others));
  }

  /** Returns the paths in the file's first object that lead to an array of objects. */
  private static List<String> arrayPaths(TextFile text) {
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
    } catch (IOException | BadFileException broken) {
      return paths;
    }
  }
}
