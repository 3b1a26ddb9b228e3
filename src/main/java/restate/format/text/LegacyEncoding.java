package restate.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Utf8;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

/**
 * The encodings that release 0.1.0 guessed where neither a byte-order mark nor {@code
 * source.encoding} gave one. Only the files that it loaded are read so, to give the same rows
 * again.
 */
final class LegacyEncoding {
  static final Charset WINDOWS = Charset.forName("windows-1252");

  /** Western words have no long runs of accents, and Windows-1252 leaves some bytes undefined. */
  private static final Pattern NOT_WESTERN = Pattern.compile("[^\\x00-\\x7f]{5}|\\uFFFD");

  /** An accented capital and a curly quote, as in JOSÉ’S, happen to be one rare letter in UTF-8. */
  private static final Pattern BY_CHANCE =
      Pattern.compile("(?<=[A-Z])[\\u0180-\\u07ff](?![^\\x00-\\x7f])");

  private LegacyEncoding() {}

  /** Detects UTF-16 by the NUL beside each ASCII character in the file's first bytes. */
  static Charset ofHead(byte[] head) {
    int[] nuls = new int[2];
    for (int i = 0; i < head.length; i++) {
      nuls[i % 2] += head[i] == 0 ? 1 : 0;
    }
    if (Math.max(nuls[0], nuls[1]) <= head.length / 4
        || Math.min(nuls[0], nuls[1]) > head.length / 20) {
      return UTF_8;
    }
    return nuls[0] > nuls[1] ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
  }

  /**
   * Returns true if the text looks like Windows-1252. At least one line must be invalid UTF-8, and
   * no line may have real non-ASCII UTF-8.
   */
  static boolean isWindows(LineSplitter lines) {
    boolean any = false;
    while (lines.advance()) {
      byte[] bytes = lines.bytes();
      if (Utf8.isWellFormed(bytes)) {
        String text = new String(bytes, UTF_8);
        if (text.length() < bytes.length
            && !CharMatcher.ascii().matchesAllOf(BY_CHANCE.matcher(text).replaceAll(""))) {
          return false;
        }
      } else if (NOT_WESTERN.matcher(new String(bytes, WINDOWS)).find()) {
        return false;
      } else {
        any = true;
      }
    }
    return any;
  }
}
