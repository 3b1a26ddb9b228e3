package restate.format.text;

import java.util.Optional;
import restate.format.Format;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** A format whose files are text, in any encoding and compression. */
public interface TextFormat extends Format {
  /** Returns true if the text is in this format, where the settings name none. */
  default boolean detect(TextFile text, ReadSpec readSpec) {
    return false;
  }

  /** Opens a reader at the first record. */
  RawRecordReader open(TextFile text, ReadSpec readSpec);

  /** Returns the keys with which {@code init} could read a feed in this format, if it needs any. */
  default Optional<FeedTrial.Suggestion> suggest(FeedTrial plain) {
    return Optional.empty();
  }
}
