package restate.format;

import com.google.common.primitives.Bytes;
import java.nio.charset.StandardCharsets;
import restate.format.record.BadFileException;

/**
 * Refuses files that were joined end to end in a format that has its index at the end. A library
 * reads such a file by the last index alone, and so gives only some of its rows.
 */
public final class JoinedFiles {
  private static final int BUFFER_BYTES = 64 * 1024;

  private JoinedFiles() {}

  public static BadFileException refusal(String format) {
    return new BadFileException(
        "it is several files joined end to end, which "
            + format
            + " does not allow. Deliver them as separate files");
  }

  /**
   * Refuses a new file if another starts inside it.
   *
   * @param unexplained how many of the file's bytes its index does not account for. The file that
   *     the index belongs to cannot start later than that.
   * @param magic the first bytes of any file of the format, as characters
   */
  public static void check(InputFile file, String format, long unexplained, String magic) {
    if (file.hints().isReplay() || unexplained < magic.length()) {
      return;
    }
    byte[] wanted = magic.getBytes(StandardCharsets.ISO_8859_1);
    long end = Math.min(file.size(), unexplained + wanted.length);
    try (InputFile.Bytes bytes = file.withoutProgress().open()) {
      for (long at = 1; at < end; at += BUFFER_BYTES) {
        byte[] some = bytes.readAt(at, (int) Math.min(BUFFER_BYTES + wanted.length, end - at));
        if (Bytes.indexOf(some, wanted) >= 0) {
          throw refusal(format);
        }
      }
    }
  }
}
