package restate.input;

import java.io.EOFException;
import java.util.function.LongConsumer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import restate.error.Failure;
import restate.error.Pause;
import restate.storage.FileEntry;
import restate.storage.Location;

/**
 * A file to read. A failure of its store comes out as a {@link Failure}, so that any {@code
 * IOException} which a decoder throws is about the bytes.
 *
 * @param progress hears how far into the file the reading is
 */
public record InputFile(
    String name, Location location, long size, ReadHints hints, LongConsumer progress) {
  public static InputFile of(FileEntry file, ReadHints hints) {
    return new InputFile(file.name(), file.location(), file.size(), hints, position -> {});
  }

  /** For a look at the file beside the reading proper, which may be on another thread. */
  public InputFile withoutProgress() {
    return new InputFile(name, location, size, hints, position -> {});
  }

  /** Of a file that is not empty. */
  public boolean endsInLineFeed() {
    try (Bytes in = open()) {
      return in.readAt(size - 1, 1)[0] == '\n';
    }
  }

  public Bytes open() {
    return new Bytes(location.attempt("read", () -> location.fileSystem().open(location.path())));
  }

  /** The file's bytes, from any position. */
  public final class Bytes extends FSInputStream {
    private final FSDataInputStream in;
    private long position;
    private long bytesRead;

    private Bytes(FSDataInputStream in) {
      this.in = in;
    }

    @Override
    public long getPos() {
      return position;
    }

    /** Returns how many bytes have been read as a stream, from whichever positions. */
    public long bytesRead() {
      return bytesRead;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }

    @Override
    public void seek(long to) throws EOFException {
      if (to < 0 || to > size) {
        throw new EOFException("it points outside itself");
      }
      position =
          location.attempt(
              "read",
              () -> {
                in.seek(to);
                return to;
              });
    }

    /** Fetches these bytes and no more, where a stream would fetch ahead. */
    public byte[] readAt(long start, int length) {
      Pause.checkInterrupted();
      byte[] bytes = new byte[length];
      return location.attempt(
          "read",
          () -> {
            in.readFully(start, bytes);
            return bytes;
          });
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) {
      Pause.checkInterrupted();
      int count = location.attempt("read", () -> in.read(buffer, offset, length));
      position += Math.max(count, 0);
      bytesRead += Math.max(count, 0);
      progress.accept(position);
      return count;
    }

    @Override
    public void close() {
      location.attempt(
          "read",
          () -> {
            in.close();
            return this;
          });
    }
  }
}
