package restate.input.text;

/**
 * A quick way past the general reader for the lines that need no judgement. Blocks are scanned
 * ahead, on all cores. What was found in a line counts only if the reader then arrives at that line
 * between two records, so a line inside quotes is never taken for a row.
 */
public interface FastLineScanner {
  /** Called on any thread. */
  Scanned scan(LineBlock block);

  /** One block's lines, counted from 0. */
  interface Scanned {
    /** Passes on the plain lines from this one up to the next other. Answers how many. */
    int deliver(int index, long lineNumber);

    /** Where a line starts in the block. For the one after the last, the block's length. */
    int start(int index);
  }
}
