package restate.storage;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Byte strings, each with a number, sorted into buckets by hash so that equal ones meet. Full
 * buffers spill to a temporary file. Once all are added, any thread may read any bucket.
 */
public final class HashBuckets implements AutoCloseable {
  public static final int COUNT = 1024;

  private static final int BUFFER_BYTES = 32 * 1024;
  private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final ByteBuffer[] buffers = new ByteBuffer[COUNT];
  private final List<List<Chunk>> spilled = new ArrayList<>();
  private @Nullable FileChannel file;

  private record Chunk(long position, int length) {}

  /** Takes a bucket's entries, in the order in which they were added. */
  public interface Visitor {
    void visit(byte[] bytes, int offset, int length, long number);
  }

  public HashBuckets() {
    Arrays.fill(buffers, ByteBuffer.allocate(0));
    IntStream.range(0, COUNT).forEach(any -> spilled.add(new ArrayList<>()));
  }

  /** Stored key files are laid out by this hash. Change their version when you change it. */
  public static long hash(byte[] bytes, int offset, int length) {
    long hash = length;
    int at = offset;
    for (; at + Long.BYTES <= offset + length; at += Long.BYTES) {
      hash = mix(hash ^ (long) WORDS.get(bytes, at));
    }
    long tail = 0;
    for (; at < offset + length; at++) {
      tail = tail << Byte.SIZE | Byte.toUnsignedInt(bytes[at]);
    }
    return mix(mix(hash ^ tail));
  }

  public static int bucketOf(long hash) {
    return (int) (hash >>> Integer.SIZE) & (COUNT - 1);
  }

  public void add(byte[] bytes, int length, long number) {
    add(hash(bytes, 0, length), bytes, length, number);
  }

  /** Adds bytes that are to meet all others with this hash, which is that of a part of them. */
  public void add(long hash, byte[] bytes, int length, long number) {
    int bucket = bucketOf(hash);
    ByteBuffer buffer = buffers[bucket];
    if (buffer.remaining() < HEADER_BYTES + length) {
      buffer = makeRoom(bucket, HEADER_BYTES + length);
    }
    buffer.putInt(length).putLong(number).put(bytes, 0, length);
    if (buffer.capacity() > BUFFER_BYTES) {
      spill(bucket);
      buffers[bucket] = ByteBuffer.allocate(0);
    }
  }

  /** Moves all that is in memory to the temporary file. */
  public void spillAll() {
    for (int bucket = 0; bucket < COUNT; bucket++) {
      if (buffers[bucket].position() > 0) {
        spill(bucket);
      }
      buffers[bucket] = ByteBuffer.allocate(0);
    }
  }

  public boolean hasSpilled() {
    return file != null;
  }

  public void forEach(int bucket, Visitor visitor) {
    try {
      for (Chunk chunk : spilled.get(bucket)) {
        ByteBuffer bytes = ByteBuffer.allocate(chunk.length());
        while (bytes.hasRemaining()) {
          if (requireNonNull(file).read(bytes, chunk.position() + bytes.position()) < 0) {
            throw new EOFException("the file is cut short");
          }
        }
        visit(bytes, visitor);
      }
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
    visit(buffers[bucket].duplicate(), visitor);
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  private static long mix(long value) {
    long product = value * 0x9e3779b97f4a7c15L;
    return product ^ (product >>> 29);
  }

  private static void visit(ByteBuffer filled, Visitor visitor) {
    int base = filled.arrayOffset();
    for (filled.flip(); filled.hasRemaining(); ) {
      int length = filled.getInt();
      long number = filled.getLong();
      visitor.visit(filled.array(), base + filled.position(), length, number);
      filled.position(filled.position() + length);
    }
  }

  private ByteBuffer makeRoom(int bucket, int needed) {
    ByteBuffer old = buffers[bucket];
    if (old.position() + needed > BUFFER_BYTES) {
      spill(bucket);
    }
    if (old.remaining() < needed) {
      int size = Math.max(old.position() + needed, Math.min(4 * old.capacity(), BUFFER_BYTES));
      buffers[bucket] = ByteBuffer.allocate(size).put(old.flip());
    }
    return buffers[bucket];
  }

  private void spill(int bucket) {
    ByteBuffer buffer = buffers[bucket].flip();
    try {
      file = file != null ? file : TemporaryFiles.open();
      spilled.get(bucket).add(new Chunk(file.position(), buffer.remaining()));
      while (buffer.hasRemaining()) {
        file.write(buffer);
      }
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
    buffer.clear();
  }
}
