package restate.input.text;

/**
 * A fast path that bypasses the general reader for simple lines. Blocks are scanned ahead, on all
 * cores. A line's result is used only if the reader then reaches that line between two records, so
 * a line inside quotes is never taken for a row.
 */
public interface FastLineScanner {
  /** Scans one block. Any thread may call this. */
  Scanned scan(LineBlock block);

  /** One block's lines, counted from 0. */
  interface Scanned {
    /** Delivers the run of simple lines that starts at this index, and returns their number. */
    int deliver(int index, long lineNumber);

    /** Returns where a line starts in the block, or the block's length after the last line. */
    int start(int index);
  }
}
