package restate.format.compression;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.function.IOSupplier;
import restate.error.Pause;
import restate.format.record.BadFileException;

/** A library's decoder, whose faults become refusals and whose output is limited. */
final class DecodedLayer extends BulkInputStream {
  private final String name;
  private final InputStream decoder;
  private final Expansion expansion;

  DecodedLayer(String name, IOSupplier<InputStream> decoder, Expansion expansion) {
    this.name = name;
    this.expansion = expansion;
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
    expansion.add(Math.max(count, 0));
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
