package restate.storage;

import java.io.IOException;
import org.apache.hadoop.fs.FSInputStream;

/** A seekable stream over bytes that can be read at any position. */
public abstract class PositionedStream extends FSInputStream {
  private long position;

  /** Reads at least one byte from this position, or returns -1 if the bytes end before it. */
  protected abstract int readAt(long start, byte[] into, int offset, int length) throws IOException;

  @Override
  public final int read(byte[] into, int offset, int length) throws IOException {
    int count = length == 0 ? 0 : readAt(position, into, offset, length);
    position += Math.max(count, 0);
    return count;
  }

  @Override
  public final int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public final void seek(long to) {
    position = to;
  }

  @Override
  public final long getPos() {
    return position;
  }

  @Override
  public final boolean seekToNewSource(long target) {
    return false;
  }
}
