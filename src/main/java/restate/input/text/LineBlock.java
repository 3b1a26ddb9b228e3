package restate.input.text;

/** Whole lines of a file, as bytes. Only the file's last line may lack its line break. */
public final class LineBlock {
  /** The array goes on this far past the lines, so that a scanner can read whole words. */
  static final int SLACK = 2 * Long.BYTES;

  private final byte[] bytes;
  private final int length;

  LineBlock(byte[] bytes, int length) {
    this.bytes = bytes;
    this.length = length;
    bytes[length] = '\n';
  }

  /** A line feed follows the lines, so that a scanner needs no other test for their end. */
  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }
}
