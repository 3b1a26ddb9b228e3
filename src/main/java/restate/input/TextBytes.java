package restate.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Text as binary formats store it. */
public final class TextBytes {
  private TextBytes() {}

  /** Bytes that are not UTF-8 stay bytes, for a text column to reject. */
  public static Object of(byte[] bytes) {
    return Utf8.isWellFormed(bytes) ? new String(bytes, UTF_8) : bytes;
  }

  public static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }
}
