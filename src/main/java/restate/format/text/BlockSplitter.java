package restate.format.text;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.format.batch.ReadAhead;
import restate.format.record.InputLimits;

/**
 * Cuts a stream into blocks at line breaks. The first blocks are small, because some callers read
 * only the start of a file.
 */
final class BlockSplitter implements AutoCloseable {

  private static final int FIRST = 64 * 1024;

  private final InputStream in;
  private final byte lineBreak;
  private final Function<Exception, RuntimeException> corrupt;
  private byte[] rest = {};
  private int size = FIRST;
  private boolean ended;
  private final boolean wholeLines;

  /** Unless whole lines are asked for, a line that is longer than a block is cut anywhere. */
  BlockSplitter(
      InputStream in,
      byte lineBreak,
      boolean wholeLines,
      Function<Exception, RuntimeException> corrupt) {
    this.wholeLines = wholeLines;
    this.in = in;
    this.lineBreak = lineBreak;
    this.corrupt = corrupt;
  }

  BlockSplitter over(InputStream other) {
    return new BlockSplitter(other, lineBreak, wholeLines, corrupt);
  }

  /**
   * Returns the next block, or null at the end. A line that exceeds the limit is read only far
   * enough to show that it does.
   */
  @Nullable LineBlock next() {
    if (ended) {
      return null;
    }
    int filled = rest.length;
    int room = filled + size;
    size = Math.min(2 * size, ReadAhead.PART_BYTES);
    for (byte[] bytes = rest; ; room = Math.min(2 * room, InputLimits.RECORD_BYTES + 2)) {
      bytes = Arrays.copyOf(bytes, room + LineBlock.SLACK);
      filled += read(bytes, filled, room - filled);
      int end = filled;
      while (end > 0 && bytes[end - 1] != lineBreak) {
        end--;
      }
      if (filled < room || (end == 0 && filled > InputLimits.RECORD_BYTES)) {
        ended = true;
        return filled == 0 ? null : new LineBlock(bytes, filled);
      }
      if (end > 0 || !wholeLines) {
        end = end > 0 ? end : filled;
        rest = Arrays.copyOfRange(bytes, end, filled);
        return new LineBlock(bytes, end);
      }
    }
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw corrupt.apply(e);
    }
  }

  private int read(byte[] bytes, int from, int count) {
    try {
      return in.readNBytes(bytes, from, count);
    } catch (IOException | RuntimeException e) {
      ended = true;
      throw corrupt.apply(e);
    }
  }
}
