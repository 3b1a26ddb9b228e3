package restate.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.record.BadFileException;
import restate.format.text.FeedTrial;
import restate.format.text.TextFile;

/** Finds for {@code init} the array in which a feed's documents have their records. */
final class RecordArrays {
  private static final int MOST_TRIED = 20;
  private static final int MOST_TOKENS = 2_000_000;
  private static final Set<String> WRAPPERS = Set.of("records", "logevents", "events", "batch");

  private RecordArrays() {}

  /**
   * An array holds the records if its elements have times, and the object around it is no event. Of
   * two such arrays within each other, the outer one does.
   */
  static Optional<FeedTrial> find(FeedTrial plain) {
    TextFile text = plain.firstText().orElse(null);
    if (text == null) {
      return Optional.empty();
    }
    boolean isEvent =
        plain.records() <= plain.paths().size() ? plain.hasEventTimes() : plain.hasTimes();
    boolean isDelivery = plain.hasOnlyDeliveryTimes();
    List<String> paths =
        Stream.concat(
                text.head().stripLeading().startsWith("{") ? arrayPaths(text) : Stream.of(),
                plain.fields().stream().filter(RecordArrays::isWrapper))
            .filter(path -> !isEvent || isDelivery || isWrapper(path))
            .distinct()
            .sorted(Comparator.comparing(path -> path.split("\\.", -1).length))
            .toList();
    Map<String, FeedTrial> arrays = new LinkedHashMap<>();
    int tried = 0;
    for (String path : paths) {
      if (arrays.keySet().stream().noneMatch(outer -> path.startsWith(outer + "[]"))
          && tried++ < MOST_TRIED) {
        FeedTrial trial = plain.guessed(JsonFormat.KEY, path, "the array that holds the events");
        if (isEvent ? outweighs(trial, plain, path) : trial.hasTimes()) {
          arrays.put(path, trial);
        }
      }
    }
    if (arrays.size() > 1) {
      throw new Failure(
          ErrorCode.USAGE,
          "The files have events in several arrays: "
              + Wording.some(arrays.keySet())
              + ". A table takes one. Choose it with: --source records=NAME");
    }
    return arrays.values().stream().findFirst();
  }

  /**
   * Returns true if objects with a time of their own are still envelopes. They are not if some lack
   * the array, or if only their own time is named as an event's.
   */
  private static boolean outweighs(FeedTrial elements, FeedTrial plain, String path) {
    return elements.hasTimes()
        && (elements.hasEventTimes() || (isWrapper(path) && !plain.hasEventTimes()))
        && (elements.brokenShare() == 0 || plain.hasOnlyDeliveryTimes());
  }

  private static boolean isWrapper(String path) {
    return WRAPPERS.contains(path.toLowerCase(Locale.ROOT));
  }

  /** Returns the paths at the top of the file that lead to an array of objects. */
  private static Stream<String> arrayPaths(TextFile text) {
    Set<String> paths = new LinkedHashSet<>();
    try (JsonParser parser = EnvelopeWalker.parser(text)) {
      for (int left = MOST_TOKENS; left > 0 && parser.nextToken() != null; left--) {
        JsonStreamContext array = parser.getParsingContext().getParent();
        if (parser.currentToken() == JsonToken.START_OBJECT
            && array.inArray()
            && array.getCurrentIndex() == 0
            && array.getParent().inObject()) {
          paths.add(pathTo(array.getParent()).substring(1));
        }
      }
      return paths.stream();
    } catch (IOException | BadFileException broken) {
      return paths.stream();
    }
  }

  private static String pathTo(JsonStreamContext place) {
    if (place.inRoot()) {
      return "";
    }
    return pathTo(place.getParent()) + (place.inArray() ? "[]" : "." + place.getCurrentName());
  }
}
