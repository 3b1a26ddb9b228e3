package restate.format.text;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import restate.model.Dialect;
import restate.model.ReadSettings;

/**
 * The top of a feed's files, as {@code init} reads them with some keys of {@code source}. A trial
 * is immutable, and reads the files when it is first asked about them.
 */
public interface FeedTrial {
  /** How well a suggestion explains the files. The first of the surest is taken. */
  enum Certainty {
    CERTAIN,
    LIKELY,
    POSSIBLE,
    LAST_RESORT
  }

  /** The keys of a trial, as a way to read the feed. */
  record Suggestion(FeedTrial trial, Certainty certainty) {}

  boolean has(String key);

  /** Returns a trial with this key too, unless it is set. The reason becomes its comment. */
  FeedTrial found(String key, Object value, String why);

  /** Does the same for a key that the user should check. */
  FeedTrial guessed(String key, Object value, String why);

  ReadSettings settings();

  /** Returns the files' paths below landing. */
  Collection<String> paths();

  /** Returns the first file, unless it is not text. */
  Optional<TextFile> firstText();

  /**
   * Returns the first lines of all files, without the blank ones. Long lines leave room for fewer.
   */
  List<String> lines();

  /** Returns the text of the records that have a backslash or a doubled quote, one on each line. */
  String recordsWithEscapes();

  /** Returns true if the times in the lines have a comma before a fraction, and none after it. */
  boolean hasCommaFractions();

  /** Returns true if no file was found to be in another format than the default for text. */
  boolean isPlainText();

  /** Returns how the lines of each delimited file were split. */
  List<Dialect.Delimiting> delimitings();

  List<String> fields();

  /** Returns true if the files name their fields. */
  boolean isNamed();

  long records();

  /** Returns the share of records that could not be split, plus 1 for each file that is refused. */
  double brokenShare();

  boolean hasRefusedFiles();

  /** Returns true if some field could be the event time. */
  boolean hasTimes();

  /** Returns true if that field is named as an event's own time is, and not as a delivery's. */
  boolean hasEventTimes();

  /** Returns true if there are times, and all are named for sending, receiving or the like. */
  boolean hasOnlyDeliveryTimes();

  /** Returns true if the name of some field suggests a time. */
  boolean namesATime();

  default Suggestion as(Certainty certainty) {
    return new Suggestion(this, certainty);
  }
}
