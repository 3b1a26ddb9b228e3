package restate.format.text;

import java.util.Optional;
import restate.format.Format;
import restate.format.RawRecordReader;
import restate.model.ReadSpec;

/** A format whose files are text, in any encoding and compression. */
public abstract class TextFormat extends Format {
  protected TextFormat(String name, Trait... traits) {
    super(name, traits);
  }

  /** Returns true if the text is in this format, where the settings name none. */
  public boolean detect(TextFile text, ReadSpec readSpec) {
    return false;
  }

  /** Opens a reader at the first record. */
  public abstract RawRecordReader open(TextFile text, ReadSpec readSpec);

  /** Returns the keys with which {@code init} could read a feed in this format, if it needs any. */
  public Optional<FeedTrial.Suggestion> suggest(FeedTrial plain) {
    return Optional.empty();
  }
}
