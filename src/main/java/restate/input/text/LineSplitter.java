package restate.input.text;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import restate.input.InputLimits;
import restate.storage.Workers;

/** Splits UTF-8 bytes into lines. It never holds much more of a line than the size limit. */
public final class LineSplitter implements LineSource {
  private final TextFile source;
  private final BlockSplitter blocks;
  private final byte lineBreak;
  private @Nullable ReadAhead ahead;
  private FastLineScanner.@Nullable Scanned scanned;
  private byte[] buffer = {};
  private int filled;
  private int start;
  private int end;
  private int next;
  private int index;
  private long number;
  private long bytesBefore;

  LineSplitter(TextFile source, InputStream in, byte lineBreak) {
    this.source = source;
    this.blocks = new BlockSplitter(in, lineBreak, source::corrupt);
    this.lineBreak = lineBreak;
  }

  @Override
  public @Nullable Line next() {
    return advance() ? source.decode(number, buffer, start, end, end < next) : null;
  }

  /** Installs the fast path. Call this before the first line is read. */
  public void use(FastLineScanner fastPath) {
    ahead = new ReadAhead(blocks, fastPath);
  }

  @Override
  public void passPlainLinesAfter(long line) {
    while (ahead != null && number >= line && hasMore()) {
      FastLineScanner.Scanned found = requireNonNull(scanned);
      int count = found.deliver(index, number + 1);
      index += count;
      number += count;
      next = found.start(index);
      if (next < filled) {
        return;
      }
    }
  }

  /** Moves to the next line without decoding it. */
  public boolean advance() {
    if (!hasMore()) {
      return false;
    }
    start = next;
    int at = start;
    while (at < filled && buffer[at] != lineBreak) {
      at++;
    }
    end = at;
    next = Math.min(end + 1, filled);
    index++;
    number++;
    if (end - start > InputLimits.RECORD_BYTES) {
      throw InputLimits.tooLong(number);
    }
    return true;
  }

  byte[] bytes() {
    return Arrays.copyOfRange(buffer, start, end);
  }

  /** Returns the number of bytes in the lines that have been read so far. */
  public long position() {
    return bytesBefore + next;
  }

  @Override
  public void close() {
    blocks.close();
  }

  private boolean hasMore() {
    if (next < filled) {
      return true;
    }
    LineBlock block = nextBlock();
    if (block == null) {
      return false;
    }
    bytesBefore += filled;
    buffer = block.bytes();
    filled = block.length();
    next = 0;
    index = 0;
    return true;
  }

  private @Nullable LineBlock nextBlock() {
    if (ahead == null) {
      return blocks.next();
    }
    ReadAhead.Ahead found = ahead.next();
    if (found == null) {
      return null;
    }
    scanned = Workers.await(found.scanned());
    return found.block();
  }
}
