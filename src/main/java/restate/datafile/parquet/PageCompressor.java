package restate.datafile.parquet;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.lz4.Lz4Compressor;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import restate.format.compression.SnappyBlocks;

/** Compresses the pages of one column of a file. */
final class PageCompressor {
  /** How many pages are only framed after one that Snappy shrank by less than an eighth. */
  private static final int PAGES_BETWEEN_TRIALS = 31;

  /** Snappy's tag for a run of plain bytes whose length, less one, follows in four bytes. */
  private static final byte LONG_LITERAL = (byte) (63 << 2);

  /** Other codecs need no more room than Snappy does, except for their frames. */
  private static final int FRAME_BYTES = 256;

  private static final int MOST_SCRATCH_BYTES = 2 << 20;
  private static final ThreadLocal<byte[]> INPUT = ThreadLocal.withInitial(() -> new byte[0]);
  private static final ThreadLocal<byte[]> OUTPUT = ThreadLocal.withInitial(() -> new byte[0]);

  private final CompressionCodecName codec;
  private int pagesUntilTrial;

  PageCompressor(CompressionCodecName codec) {
    this.codec = codec;
  }

  static int length(ByteBuffer... parts) {
    return Stream.of(parts).mapToInt(ByteBuffer::remaining).reduce(0, Math::addExact);
  }

  /** Returns a new array with the compressed form of these parts, one after the other. */
  byte[] compress(ByteBuffer... parts) throws IOException {
    int length = length(parts);
    if (codec == CompressionCodecName.UNCOMPRESSED) {
      return join(parts, ByteBuffer.allocate(length));
    }
    if (pagesUntilTrial > 0 && length > 0) {
      pagesUntilTrial--;
      return join(parts, snappyLiteral(length));
    }
    byte[] in = join(parts, ByteBuffer.wrap(scratch(INPUT, length)));
    if (codec == CompressionCodecName.GZIP) {
      return gzip(in, length);
    }
    byte[] out = scratch(OUTPUT, SnappyBlocks.mostBytes(length) + FRAME_BYTES);
    int size =
        switch (codec) {
          case ZSTD ->
              (int)
                  Zstd.compressByteArray(
                      out, 0, out.length, in, 0, length, Zstd.defaultCompressionLevel());
          case LZ4_RAW -> new Lz4Compressor().compress(in, 0, length, out, 0, out.length);
          default -> snappy(in, length, out);
        };
    return Arrays.copyOf(out, size);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Each target wraps a whole array.
  private static byte[] join(ByteBuffer[] parts, ByteBuffer target) {
    for (ByteBuffer part : parts) {
      target.put(part);
    }
    return target.array();
  }

  /** Random ids take Snappy longer than all other work on them, and barely shrink. */
  private int snappy(byte[] in, int length, byte[] out) throws IOException {
    int size = SnappyBlocks.compress(in, length, out);
    if (length > Short.MAX_VALUE && size > length - length / 8) {
      pagesUntilTrial = PAGES_BETWEEN_TRIALS;
    }
    return size;
  }

  /** Starts a Snappy block in which this many bytes follow as they are. */
  private static ByteBuffer snappyLiteral(int length) throws IOException {
    ByteArrayOutputStream start = new ByteArrayOutputStream();
    BytesUtils.writeUnsignedVarInt(length, start);
    start.write(LONG_LITERAL);
    BytesUtils.writeIntLittleEndian(start, length - 1);
    return ByteBuffer.allocate(start.size() + length).put(start.toByteArray());
  }

  private static byte[] gzip(byte[] in, int length) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (OutputStream gzip = new GZIPOutputStream(out, Short.MAX_VALUE)) {
      gzip.write(in, 0, length);
    }
    return out.toByteArray();
  }

  private static byte[] scratch(ThreadLocal<byte[]> kept, int length) {
    if (length > MOST_SCRATCH_BYTES) {
      return new byte[length];
    }
    if (kept.get().length < length) {
      kept.set(new byte[2 * length]);
    }
    return kept.get();
  }
}
