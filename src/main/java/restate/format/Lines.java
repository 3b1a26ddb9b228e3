package restate.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Splits UTF-8 bytes into lines, without ever holding one that is over the limit. */
final class Lines implements AutoCloseable {
  private static final String NOT_TEXT =
      "the line is not UTF-8; if the file has another encoding, set source.encoding";

  private final Text source;
  private final InputStream in;
  private final byte lineBreak;
  private byte[] buffer = new byte[64 * 1024];
  private int start;
  private int end;
  private int next;
  private int filled;
  private long number;

  Lines(Text source, InputStream in, byte lineBreak) {
    this.source = source;
    this.in = in;
    this.lineBreak = lineBreak;
  }

  /** Null at the end. */
  @Nullable Line next() {
    if (!advance()) {
      return null;
    }
    int from = start < end && buffer[start] == '\n' ? start + 1 : start;
    int stop = end;
    while (stop > from && buffer[stop - 1] == '\r') {
      stop--;
    }
    String ending =
        end == next
            ? ""
            : lineBreak == '\r' ? "\r" : stop < end ? "\r".repeat(end - stop) + "\n" : "\n";
    String text = new String(buffer, from, stop - from, UTF_8);
    boolean malformed =
        text.indexOf('\uFFFD') >= 0
            && !com.google.common.base.Utf8.isWellFormed(buffer, from, stop - from);
    if (malformed || (text.length() < stop - from && WindowsText.mayBeByChance(text))) {
      return otherwise(from, stop, new Line(number, text, ending, malformed ? NOT_TEXT : null));
    }
    // Files that were joined end to end have a byte-order mark where each began.
    return new Line(number, text.startsWith("\uFEFF") ? text.substring(1) : text, ending, null);
  }

  /** Moves to the next line without decoding it. */
  boolean advance() {
    start = next;
    end = start;
    do {
      int at = end;
      while (at < filled && buffer[at] != lineBreak) {
        at++;
      }
      end = at;
      if (end - start > Limits.RECORD_BYTES) {
        throw Limits.tooLong(number + 1);
      }
    } while (end == filled && fill());
    next = Math.min(end + 1, filled);
    number++;
    return start < filled;
  }

  byte[] bytes() {
    return Arrays.copyOfRange(buffer, start, end);
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException e) {
      throw source.corrupt(e);
    }
  }

  private Line otherwise(int from, int stop, Line asUtf8) {
    return source
        .decodeOtherwise(buffer, from, stop - from)
        .map(text -> new Line(number, text, asUtf8.ending(), null))
        .orElse(asUtf8);
  }

  private boolean fill() {
    if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, filled - start);
      filled -= start;
      end -= start;
      start = 0;
    }
    if (filled == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, Limits.RECORD_BYTES + 2));
    }
    try {
      int count = in.read(buffer, filled, buffer.length - filled);
      filled += Math.max(count, 0);
      return count >= 0;
    } catch (IOException | RuntimeException e) {
      throw source.corrupt(e);
    }
  }
}
