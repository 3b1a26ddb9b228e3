package restate.format.json;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import restate.config.KeyGroup;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.format.RawRecordReader;
import restate.format.record.JsonValues;
import restate.format.text.FeedTrial;
import restate.format.text.LineReader;
import restate.format.text.TextFile;
import restate.format.text.TextFormat;
import restate.model.ReadSpec;

/** JSON objects, one after another or in arrays. */
public final class JsonFormat extends TextFormat {
  public static final String NAME = "jsonl";

  private static final KeyGroup KEYS = new KeyGroup(TITLE);
  private static final ValueKey<String> RECORDS =
      KEYS.value(
          "source.records",
          ValueType.text("a path"),
          """
          Reads JSON envelopes, whose records are in the array at this path. `[]` marks an array on
          the way, as in `resourceLogs[].scopeLogs[].logRecords`. The fields around the path are
          fields of each record, and those that are read may take 4 MiB in each object.""");
  static final String KEY = RECORDS.name();

  private static final int SAMPLE_LINES = 10;
  private static final Pattern ARRAY = Pattern.compile("\\s*+\\[\\s*+[{\\]]");
  private static final Pattern OBJECT = Pattern.compile("[\\s\\x1e]*+\\{\\s*+\"");
  private static final Pattern MORE_FIELDS = Pattern.compile("[\t\u0001|;,](?!\\s*+(?:\\{|$))");

  public JsonFormat() {
    super(NAME, Trait.SCHEMALESS, Trait.SELECTS_RECORDS);
  }

  @Override
  public List<String> names() {
    return List.of(NAME, "json");
  }

  @Override
  public Optional<OwnKey> key() {
    return Optional.of(new OwnKey(KEYS, false, RECORDS::get));
  }

  @Override
  public RawRecordReader open(TextFile text, ReadSpec readSpec) {
    if (text.file().hints().isLegacy()) {
      // Release 0.1.0 read exactly one object from each line.
      return new LineReader(text, this, JsonRecords::of, null);
    }
    return !pathIn(readSpec).isEmpty() || ARRAY.matcher(text.head()).lookingAt()
        ? new CuttingDocumentReader(text, this, readSpec)
        : new JsonSequenceReader(text, this);
  }

  @Override
  public Optional<FeedTrial.Suggestion> suggest(FeedTrial plain) {
    return plain.settings().allows(NAME) && !plain.has(KEY)
        ? RecordArrays.find(plain).map(trial -> trial.as(FeedTrial.Certainty.CERTAIN))
        : Optional.empty();
  }

  @Override
  public boolean detect(TextFile text, ReadSpec readSpec) {
    String head = text.head();
    boolean opens = ARRAY.matcher(head).lookingAt() || OBJECT.matcher(head).lookingAt();
    if (opens && !text.file().hints().isLegacy() && !isFirstOfSeveralFields(head)) {
      return true;
    }
    List<String> lines =
        text.sample().stream().map(line -> line.text().strip()).limit(SAMPLE_LINES).toList();
    return lines.stream().anyMatch(JsonValues::isObject)
        || (OBJECT.matcher(head).lookingAt() && !lines.get(0).matches("(?s).*\\}[\t\u0001|;].*"));
  }

  /** Returns {@code source.records}, or an empty path. */
  static String pathIn(ReadSpec readSpec) {
    return readSpec.read().option(KEY, String.class).orElse("");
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
