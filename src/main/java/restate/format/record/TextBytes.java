package restate.format.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Decodes text that binary formats store as bytes. */
public final class TextBytes {
  private TextBytes() {}

  /** Decodes UTF-8. Invalid bytes are returned as they are, so that a text column rejects them. */
  public static Object of(byte[] bytes) {
    return Utf8.isWellFormed(bytes) ? new String(bytes, UTF_8) : bytes;
  }

  /** Copies the bytes that remain in a buffer, and leaves it as it is. */
  public static byte[] copy(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(buffer.position(), bytes);
    return bytes;
  }

  public static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }
}
