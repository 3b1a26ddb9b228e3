package restate.input.text;

import restate.error.Wording;
import restate.input.RawRecordReader;
import restate.model.Dialect;
import restate.model.ReadSettings;

/** A reader of a text file, which reports the file's encoding and compression. */
public abstract class TextReader implements RawRecordReader {
  private final TextFile text;
  private final ReadSettings.Format format;

  protected TextReader(TextFile text, ReadSettings.Format format) {
    this.text = text;
    this.format = format;
  }

  protected final TextFile text() {
    return text;
  }

  @Override
  public final ReadSettings.Format format() {
    return format;
  }

  @Override
  public String describe() {
    return Wording.label(format) + ", " + text.describe();
  }

  @Override
  public Dialect dialect() {
    return text.dialect(format, null);
  }

  @Override
  public final boolean isEncodingGuessed() {
    return text.isEncodingGuessed();
  }
}
