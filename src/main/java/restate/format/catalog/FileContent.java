package restate.format.catalog;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;
import org.apache.commons.io.function.IOFunction;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.format.compression.DecompressedStream;
import restate.format.record.BadFileException;
import restate.model.ReadSettings;
import restate.storage.Checksum;
import restate.storage.FileEntry;

/**
 * The bytes of a file once it is decompressed. A file that cannot be decompressed equals no other,
 * and is left to the reader, which says what is wrong with it.
 */
public record FileContent(InputFile file, ReadSettings settings) {
  private static final int HEAD_BYTES = 64 * 1024;

  public static FileContent of(String name, FileEntry file, ReadSettings settings) {
    return new FileContent(InputFile.of(name, file, ReadHints.NONE), settings);
  }

  /** Returns the SHA-256 of the first 64 KiB, by which files are quickly told apart. */
  public Optional<String> head() {
    return checksum(HEAD_BYTES);
  }

  public Optional<String> sha256() {
    return checksum(Long.MAX_VALUE);
  }

  /** Returns true if the other file has all of these bytes, and more after them. */
  public boolean isBeginningOf(FileContent whole) {
    return read(part -> whole.read(all -> continues(part, all)).orElse(false)).orElse(false);
  }

  /** Returns true for plain text whose last line has no line break. */
  public boolean endsInsideALine() {
    return read(in ->
            file.size() > 0
                && !file.endsInLineFeed()
                && in.layers().isEmpty()
                && Formats.byMagic(file).isEmpty())
        .orElse(false);
  }

  private static boolean continues(InputStream part, InputStream all) throws IOException {
    for (byte[] bytes = part.readNBytes(HEAD_BYTES);
        bytes.length > 0;
        bytes = part.readNBytes(HEAD_BYTES)) {
      if (!Arrays.equals(bytes, all.readNBytes(bytes.length))) {
        return false;
      }
    }
    return all.read() >= 0;
  }

  private Optional<String> checksum(long most) {
    return read(in -> Checksum.of(ByteStreams.limit(in, most)));
  }

  private <T> Optional<T> read(IOFunction<DecompressedStream, T> reading) {
    try (DecompressedStream in = DecompressedStream.open(file, settings)) {
      return Optional.of(reading.apply(in));
    } catch (IOException | BadFileException e) {
      return Optional.empty();
    }
  }
}
