package restate.datafile.orc;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.impl.SnappyCodec;
import org.apache.orc.impl.writer.StreamOptions;
import org.xerial.snappy.Snappy;
import restate.format.compression.SnappyBlocks;

/**
 * Compresses ORC's streams with Google's own Snappy library. It writes the same format as the Java
 * port that ORC has, and passes over incompressible values such as ids over ten times as fast.
 */
final class NativeSnappyCodec implements CompressionCodec {

  private static final ThreadLocal<byte[]> SCRATCH = ThreadLocal.withInitial(() -> new byte[0]);

  private final CompressionCodec original;

  private NativeSnappyCodec(CompressionCodec original) {
    this.original = original;
  }

  /** Replaces the codec in these options, if it is ORC's Snappy and the library can be loaded. */
  static void install(StreamOptions options) {
    if (options.getCodec() instanceof SnappyCodec && SnappyBlocks.isNative()) {
      options.withCodec(new NativeSnappyCodec(options.getCodec()), options.getCodecOptions());
    }
  }

  /** Returns false, and writes nothing, unless the result is smaller than the input. */
  @Override
  public boolean compress(ByteBuffer in, ByteBuffer out, ByteBuffer overflow, Options options)
      throws IOException {
    int length = in.remaining();
    if (SCRATCH.get().length < Snappy.maxCompressedLength(length)) {
      SCRATCH.set(new byte[Snappy.maxCompressedLength(length)]);
    }
    byte[] result = SCRATCH.get();
    int size = Snappy.compress(in.array(), in.arrayOffset() + in.position(), length, result, 0);
    if (size >= length) {
      return false;
    }
    int fitting = Math.min(size, out.remaining());
    out.put(result, 0, fitting);
    if (fitting < size) {
      overflow.put(result, fitting, size - fitting);
    }
    return true;
  }

  @Override
  public void decompress(ByteBuffer in, ByteBuffer out) throws IOException {
    original.decompress(in, out);
  }

  @Override
  public Options getDefaultOptions() {
    return original.getDefaultOptions();
  }

  @Override
  public CompressionKind getKind() {
    return original.getKind();
  }

  @Override
  public void reset() {}

  @Override
  public void destroy() {}

  @Override
  public void close() {}
}
