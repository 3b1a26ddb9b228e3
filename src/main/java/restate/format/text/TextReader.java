package restate.format.text;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.OutputStream;
import java.util.BitSet;
import restate.format.Format;
import restate.format.RawRecordReader;
import restate.format.record.RawRecord;
import restate.model.Dialect;

/** A reader of a text file, which reports the file's encoding and compression. */
public abstract class TextReader implements RawRecordReader {
  private final TextFile text;
  private final Format format;

  protected TextReader(TextFile text, Format format) {
    this.text = text;
    this.format = format;
  }

  protected final TextFile text() {
    return text;
  }

  @Override
  public final Format format() {
    return format;
  }

  @Override
  public String describe() {
    return format.name() + ", " + text.describe();
  }

  @Override
  public Dialect dialect() {
    return text.dialect(format, null);
  }

  /** This serves each format whose records are whole lines, and which passes over empty lines. */
  @Override
  public void copyWithout(BitSet leftOut, OutputStream out) throws IOException {
    BitSet lines = new BitSet();
    for (RawRecord record; (record = next()) != null; ) {
      int first = Math.toIntExact(record.line());
      if (leftOut.get(first)) {
        lines.set(
            first, first + 1 + CharMatcher.is((char) text.lineBreak()).countIn(record.raw().get()));
      }
    }
    new TextRewrite(text).blank(lines, out);
  }

  @Override
  public boolean keepsLines() {
    return true;
  }
}
