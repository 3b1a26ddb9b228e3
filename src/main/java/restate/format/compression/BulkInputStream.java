package restate.format.compression;

import java.io.IOException;
import java.io.InputStream;

/** A stream that need only say how to fill an array. */
abstract class BulkInputStream extends InputStream {
  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public abstract int read(byte[] buffer, int offset, int length) throws IOException;
}
