package restate.format.text;

import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.BoundedInputStream;
import restate.format.FilePart;
import restate.format.InputFile;

/** Finds the lines that start in one part of an uncompressed text file. */
final class TextParts {
  private static final int STEP = 4096;

  private TextParts() {}

  static InputStream open(TextFile text, FilePart part) {
    InputFile.Bytes in = text.file().open();
    try {
      long size = text.file().size();
      long start = part.isFirst() ? text.markLength() : lineStart(in, part.start(), size);
      long end = part.isLast() ? size : lineStart(in, part.end(), size);
      in.seek(start);
      return BoundedInputStream.builder().setInputStream(in).setMaxCount(end - start).get();
    } catch (IOException | RuntimeException e) {
      in.close();
      throw text.corrupt(e);
    }
  }

  /** Returns where the first line at or after the offset starts. */
  private static long lineStart(InputFile.Bytes in, long offset, long size) {
    for (long at = offset - 1; at < size; at += STEP) {
      int found = Bytes.indexOf(in.readAt(at, (int) Math.min(STEP, size - at)), (byte) '\n');
      if (found >= 0) {
        return at + found + 1;
      }
    }
    return size;
  }
}
