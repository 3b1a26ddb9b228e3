package restate.storage;

import com.google.common.primitives.Ints;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FSInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The file on a local disk from which a copy has just been made. It is in the operating system's
 * cache and the copy is not, so a reader of the copy takes its bytes from here. It takes a block
 * only if that has the CRC which it had when it was copied, and the file's mark of change is the
 * same after the read as before the copy. Any other block comes from the copy.
 */
public final class Original {
  private static final int BLOCK_BYTES = 256 * 1024;
  private static final DirectBuffers BUFFERS = new DirectBuffers(BLOCK_BYTES);

  private final Location file;
  private final Path path;
  private final Optional<Long> mark;
  private int[] sums = {};
  private long size;

  /** Notes the file's mark of change. Call {@link #noting} next. */
  Original(Location file) {
    this.file = file;
    this.path = file.onDisk().orElseThrow();
    this.mark = markNow();
  }

  /** Returns the stream through which the file is to be copied. */
  OutputStream noting(OutputStream copy) {
    CRC32C crc = new CRC32C();
    return new FilterOutputStream(copy) {
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        copy.write(bytes, offset, length);
        for (int done = 0, count; done < length; done += count) {
          int index = (int) (size / BLOCK_BYTES);
          count = (int) Math.min(length - done, BLOCK_BYTES - size % BLOCK_BYTES);
          crc.update(bytes, offset + done, count);
          sums = Ints.ensureCapacity(sums, index + 1, index);
          sums[index] = (int) crc.getValue();
          size += count;
          if (size % BLOCK_BYTES == 0) {
            crc.reset();
          }
        }
      }
    };
  }

  /** Returns a stream of the copy's bytes. */
  public FSInputStream openFor(Location copy) {
    return new Blocks(copy);
  }

  private Optional<Long> markNow() {
    return FolderEntries.look(file, path).map(FolderEntries.Listed::mark);
  }

  private static int sum(ByteBuffer bytes) {
    CRC32C crc = new CRC32C();
    crc.update(bytes.rewind());
    return (int) crc.getValue();
  }

  private final class Blocks extends PositionedStream {
    private final Location copy;
    private final ByteBuffer block = BUFFERS.take();
    private @Nullable FileChannel original;
    private int held = -1;
    private boolean closed;

    Blocks(Location copy) {
      this.copy = copy;
    }

    @Override
    protected synchronized int readAt(long position, byte[] buffer, int offset, int length)
        throws IOException {
      if (closed) {
        throw new ClosedChannelException();
      } else if (position >= size) {
        return -1;
      }
      int index = (int) (position / BLOCK_BYTES);
      int passed = (int) (position % BLOCK_BYTES);
      if (index != held) {
        held = -1;
        fetch(index);
        held = index;
      }
      int count = Math.min(length, block.limit() - passed);
      block.get(passed, buffer, offset, count);
      return count;
    }

    @Override
    public synchronized void close() {
      if (!closed) {
        closed = true;
        BUFFERS.giveBack(block);
        IOUtils.closeQuietly(original);
      }
    }

    private void fetch(int index) throws IOException {
      long start = (long) index * BLOCK_BYTES;
      block.limit((int) Math.min(BLOCK_BYTES, size - start));
      if (!readOriginal(start) || sum(block) != sums[index]) {
        try (FileChannel own = FileChannel.open(copy.onDisk().orElseThrow())) {
          IOUtils.readFully(own.position(start), block.rewind());
        }
      }
    }

    private boolean readOriginal(long start) {
      try {
        if (original == null) {
          // What has the file's name by now may be something that cannot be opened at once.
          if (!markNow().equals(mark)) {
            return false;
          }
          original = FileChannel.open(path);
        }
        IOUtils.readFully(original.position(start), block.rewind());
        return markNow().equals(mark);
      } catch (IOException e) {
        return false;
      }
    }
  }
}
