package restate.format.text;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import restate.format.FilePart;
import restate.format.batch.ReadAhead;

/** A text file's blocks, each with what the fast path has found in it if one is in use. */
public final class BlockSource implements AutoCloseable {
  private static final ScannedBlock NOTHING = new ScannedBlock();

  private BlockSplitter blocks;
  private @Nullable ReadAhead<LineBlock, ScannedBlock> ahead;

  BlockSource(BlockSplitter blocks) {
    this.blocks = blocks;
  }

  /** Reads only the lines of this part of a {@link TextFile#isSplittable splittable} file. */
  public void restrictTo(TextFile text, FilePart part) {
    blocks.close();
    blocks = blocks.over(TextParts.open(text, part));
  }

  /** Installs a scanner, which any thread may call. Call this before the first block is read. */
  public void use(Function<LineBlock, ScannedBlock> scanner) {
    ahead = new ReadAhead<>(blocks::next, LineBlock::length, scanner);
  }

  /** Returns the next block, or null at the end. */
  public ReadAhead.@Nullable Scanned<LineBlock, ScannedBlock> next() {
    if (ahead != null) {
      return ahead.next();
    }
    LineBlock block = blocks.next();
    return block == null ? null : new ReadAhead.Scanned<>(block, NOTHING);
  }

  @Override
  public void close() {
    blocks.close();
  }
}
