package restate.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import restate.storage.Location;

/** SHA-256, in hexadecimal. */
public final class Checksum {
  private static final int BUFFER_BYTES = 256 * 1024;

  private Checksum() {}

  public static String of(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }

  static String of(Location file) {
    return copy(file, OutputStream.nullOutputStream(), file);
  }

  /** Copies and sums in one pass. A failure names the side that failed. */
  static String copy(Location file, OutputStream out, Location destination) {
    HashingOutputStream hashing = new HashingOutputStream(Hashing.sha256(), out);
    byte[] buffer = new byte[BUFFER_BYTES];
    return file.attempt(
        "read",
        () -> {
          try (InputStream in = file.open()) {
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
              int count = read;
              destination.attempt(
                  "write to",
                  () -> {
                    hashing.write(buffer, 0, count);
                    return count;
                  });
            }
          }
          return hashing.hash().toString();
        });
  }
}
