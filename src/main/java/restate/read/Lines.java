package restate.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;

/** Splits a stream into lines that end in LF or CRLF, without ever holding a huge one. */
final class Lines {
  static final int LONGEST = 16 * 1024 * 1024;

  private final InputStream in;
  private final CharsetDecoder strict = UTF_8.newDecoder();
  private byte[] buffer = new byte[64 * 1024];
  private int start;
  private int end;
  private int next;
  private int filled;
  private long number;

  Lines(InputStream in) {
    this.in = in;
  }

  /** Moves to the next line, if there is one. After one that is too long there is none. */
  boolean advance() throws IOException {
    if (isTooLong()) {
      return false;
    }
    start = next;
    end = start;
    while (!isTooLong()) {
      while (end < filled && buffer[end] != '\n') {
        end++;
      }
      if (end < filled || !fill()) {
        break;
      }
    }
    if (start == filled) {
      return false;
    }
    next = Math.min(end + 1, filled);
    if (end > start && buffer[end - 1] == '\r') {
      end--;
    }
    number++;
    return true;
  }

  long number() {
    return number;
  }

  boolean isTooLong() {
    return end - start > LONGEST;
  }

  /** The line, without the byte-order mark that may start a file. */
  String text() throws CharacterCodingException {
    String text = new String(buffer, start, end - start, UTF_8);
    if (text.indexOf('\uFFFD') >= 0) {
      text = strict.decode(ByteBuffer.wrap(buffer, start, end - start)).toString();
    }
    return number == 1 && text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  private boolean fill() throws IOException {
    if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, filled - start);
      filled -= start;
      end -= start;
      start = 0;
    }
    if (filled == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, LONGEST + 2));
    }
    int count = in.read(buffer, filled, buffer.length - filled);
    filled += Math.max(count, 0);
    return count > 0;
  }
}
