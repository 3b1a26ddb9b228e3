package restate.format.bundle;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FSInputStream;
import org.jspecify.annotations.Nullable;
import restate.format.record.BadFileException;
import restate.storage.PositionedStream;
import restate.storage.TemporaryFiles;

/**
 * Lets a stream be read many times and in any order. Its start stays in memory, and the rest goes
 * to a temporary file, as far as anyone has read.
 */
final class Spool implements AutoCloseable {
  private static final int BLOCK_BYTES = 64 * 1024;

  private final InputStream source;
  private final byte[] start;
  private @Nullable FileChannel rest;
  private long length;
  private boolean ended;

  Spool(InputStream source) {
    this.source = source;
    this.start = BadFileException.decoding("text", () -> source.readNBytes(BLOCK_BYTES));
    this.length = start.length;
    this.ended = length < BLOCK_BYTES;
  }

  /** Copies the stream at least this far, or to its end, and returns how far that is. */
  synchronized long fill(long wanted) {
    try {
      while (!ended && length < wanted) {
        byte[] block = new byte[BLOCK_BYTES];
        int count = source.readNBytes(block, 0, BLOCK_BYTES);
        rest = rest == null ? TemporaryFiles.open() : rest;
        Channels.newOutputStream(rest).write(block, 0, count);
        length += count;
        ended = count < BLOCK_BYTES;
      }
      return length;
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  synchronized boolean isWhole() {
    return ended;
  }

  FSInputStream open() {
    return new View();
  }

  @Override
  public synchronized void close() {
    ended = true;
    IOUtils.closeQuietly(rest);
  }

  private final class View extends PositionedStream {
    @Override
    protected int readAt(long position, byte[] into, int offset, int count) throws IOException {
      if (position < start.length) {
        int read = Math.min(count, start.length - (int) position);
        System.arraycopy(start, (int) position, into, offset, read);
        return read;
      }
      return position < fill(position + count)
          ? requireNonNull(rest).read(ByteBuffer.wrap(into, offset, count), position - start.length)
          : -1;
    }
  }
}
