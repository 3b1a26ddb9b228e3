package restate.format.compression;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongSupplier;
import org.apache.commons.io.function.IOSupplier;
import restate.error.Pause;
import restate.error.Wording;
import restate.format.record.BadFileException;

/** A library's decoder, whose faults become refusals and whose output is limited. */
final class DecodedLayer extends BulkInputStream {
  private static final long ALWAYS_ALLOWED_MIB = 64;

  private final String name;
  private final InputStream decoder;
  private final long ratio;
  private final LongSupplier fileBytesRead;
  private long decoded;

  /** The output may be so many times as long as the bytes that have been read of the file. */
  DecodedLayer(
      String name, IOSupplier<InputStream> decoder, long ratio, LongSupplier fileBytesRead) {
    this.name = name;
    this.ratio = ratio;
    this.fileBytesRead = fileBytesRead;
    this.decoder = attempt(decoder);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) {
    int count = 0;
    // Some decoders return no bytes for an empty block.
    while (count == 0 && length > 0) {
      Pause.checkInterrupted();
      count = attempt(() -> decoder.read(buffer, offset, length));
    }
    decoded += Math.max(count, 0);
    if (decoded > ALWAYS_ALLOWED_MIB << 20 && decoded / ratio > fileBytesRead.getAsLong()) {
      throw new BadFileException(
          "it expands to more than the limit of "
              + Wording.number(ratio)
              + " times its size, and past "
              + ALWAYS_ALLOWED_MIB
              + " MiB. If its data really is so repetitive, raise source.max-expansion");
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    decoder.close();
  }

  private <T> T attempt(IOSupplier<T> work) {
    try {
      return work.get();
    } catch (IOException | RuntimeException | LinkageError e) {
      throw BadFileException.corrupt(name, e);
    } catch (OutOfMemoryError e) {
      // Decoders allocate whatever length a block claims. No sound block comes near the heap's
      // size.
      throw new BadFileException(
          "its "
              + name
              + " data is truncated or corrupt (a block claims more bytes than fit in memory)");
    }
  }
}
