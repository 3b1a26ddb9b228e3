package restate.format.text;

import com.google.common.base.CharMatcher;
import java.util.BitSet;
import restate.error.Wording;
import restate.format.RawRecordReader;
import restate.format.record.RawRecord;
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

  /** This serves each format whose records are whole lines, and which passes over empty lines. */
  @Override
  public Rewriting rewriting() {
    return (erased, out) -> {
      BitSet lines = new BitSet();
      for (RawRecord record; (record = next()) != null; ) {
        int first = Math.toIntExact(record.line());
        if (erased.get(first)) {
          lines.set(
              first,
              first + 1 + CharMatcher.is((char) text.lineBreak()).countIn(record.raw().get()));
        }
      }
      new TextRewrite(text).blank(lines, out);
    };
  }

  @Override
  public boolean keepsLines() {
    return true;
  }
}
