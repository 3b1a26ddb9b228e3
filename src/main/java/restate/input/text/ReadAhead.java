package restate.input.text;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;
import restate.input.BadFileException;
import restate.storage.Workers;

/** Reads blocks before they are asked for, and has the workers scan them meanwhile. */
final class ReadAhead {
  private static final long MOST_BYTES =
      Math.min(2L * Workers.COUNT, 16) * BlockSplitter.LARGEST_USUAL;

  private final BlockSplitter blocks;
  private final FastLineScanner fastPath;
  private final Deque<Ahead> queue = new ArrayDeque<>();
  private long bytes;
  private @Nullable RuntimeException fault;

  /** A block, and what the scanner finds in it. */
  record Ahead(LineBlock block, Future<FastLineScanner.Scanned> scanned) {}

  ReadAhead(BlockSplitter blocks, FastLineScanner fastPath) {
    this.blocks = blocks;
    this.fastPath = fastPath;
  }

  /**
   * Returns the next block, or null at the end. An error in the bytes is thrown only after the
   * blocks before it have been returned.
   */
  @Nullable Ahead next() {
    fill();
    Ahead first = queue.poll();
    if (first != null) {
      bytes -= first.block().length();
    } else if (fault != null) {
      throw fault;
    }
    return first;
  }

  private void fill() {
    try {
      while (bytes < MOST_BYTES) {
        LineBlock block = blocks.next();
        if (block == null) {
          return;
        }
        queue.add(new Ahead(block, Workers.start(() -> fastPath.scan(block))));
        bytes += block.length();
      }
    } catch (BadFileException e) {
      fault = e;
    }
  }
}
