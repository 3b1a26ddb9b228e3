package restate.format.bundle;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FSInputStream;
import restate.storage.TemporaryFiles;

/**
 * Lets a stream be read many times and in any order. It copies the stream to a temporary file, as
 * far as anyone has read.
 */
final class Spool implements AutoCloseable {
  private final InputStream source;
  private final FileChannel copy;
  private final byte[] buffer = new byte[64 * 1024];
  private long length;
  private boolean ended;

  Spool(InputStream source) {
    this.source = source;
    try {
      this.copy = TemporaryFiles.open();
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  /** Copies the stream at least this far, or to its end, and returns how far that is. */
  synchronized long fill(long wanted) {
    try {
      while (!ended && length < wanted) {
        int count = source.readNBytes(buffer, 0, buffer.length);
        Channels.newOutputStream(copy).write(buffer, 0, count);
        length += count;
        ended = count < buffer.length;
      }
      return length;
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  FSInputStream open() {
    return new View();
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(copy);
  }

  private final class View extends FSInputStream {
    private long position;

    @Override
    public int read(byte[] into, int offset, int count) throws IOException {
      fill(position + count);
      int read = copy.read(ByteBuffer.wrap(into, offset, count), position);
      position += Math.max(read, 0);
      return read;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public void seek(long to) {
      position = to;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }
  }
}
