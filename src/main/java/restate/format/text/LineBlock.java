package restate.format.text;

/**
 * A part of a text file, as bytes. It ends with a line break, if it has one and is not the last.
 */
public final class LineBlock {
  /** The array extends this far past the lines, so that a scanner can read 8 bytes at a time. */
  static final int SLACK = 2 * Long.BYTES;

  private final byte[] bytes;
  private final int length;

  LineBlock(byte[] bytes, int length) {
    this.bytes = bytes;
    this.length = length;
    bytes[length] = '\n';
  }

  /** Returns the lines and one extra line feed, so a scanner needs no other test for their end. */
  public byte[] bytes() {
    return bytes;
  }

  public int length() {
    return length;
  }
}
