package restate.read.unique;

import java.nio.ByteBuffer;

/** A buffer that grows, and is used again for each row. */
final class Bytes {
  private ByteBuffer buffer = ByteBuffer.allocate(64);

  /** Returns the buffer, with room for this many more bytes. */
  ByteBuffer room(int length) {
    if (buffer.remaining() < length) {
      buffer = ByteBuffer.allocate(2 * (buffer.position() + length)).put(buffer.flip());
    }
    return buffer;
  }

  byte[] array() {
    return buffer.array();
  }

  int size() {
    return buffer.position();
  }

  void clear() {
    buffer.clear();
  }
}
