package restate.format.compression;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import io.airlift.compress.lz4.Lz4HadoopStreams;
import io.airlift.compress.snappy.SnappyHadoopStreams;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.apache.hadoop.io.compress.DecompressorStream;
import org.apache.hadoop.io.compress.zlib.BuiltInZlibInflater;
import restate.format.InputFile;
import restate.format.record.BadFileException;
import restate.model.ReadSettings;
import restate.storage.Location;

/**
 * What a file holds inside its compression, if it has any. A fault in the compressed data comes out
 * as a {@link BadFileException}.
 */
public final class DecompressedStream extends ProxyInputStream {
  private static final int BUFFER_BYTES = 64 * 1024;
  private static final int HEAD_BYTES = 512;
  private static final int USUAL_MAX_EXPANSION = 500;

  /** Firehose compresses a second time what CloudWatch Logs has already compressed. */
  private static final int MOST_LAYERS = 2;

  /** The strongest setting of xz needs 65 MiB. */
  private static final int XZ_MEMORY_KIB = 96 * 1024;

  /** The names of Commons Compress for the codecs that are read, and the names for messages. */
  private static final Map<String, String> CODECS =
      Map.of(
          CompressorStreamFactory.GZIP, "gzip",
          CompressorStreamFactory.BZIP2, "bzip2",
          CompressorStreamFactory.ZSTANDARD, "zstd",
          CompressorStreamFactory.XZ, "xz",
          CompressorStreamFactory.DEFLATE, "deflate",
          CompressorStreamFactory.LZ4_FRAMED, "LZ4",
          CompressorStreamFactory.SNAPPY_FRAMED, "Snappy");

  private final InputFile file;
  private final InputFile.Bytes raw;
  private final long ratio;
  private final List<String> layers = new ArrayList<>();

  private DecompressedStream(InputFile file, InputFile.Bytes raw, ReadSettings settings) {
    super(new BufferedInputStream(raw, BUFFER_BYTES));
    this.file = file;
    this.raw = raw;
    // A file that was accepted once must stay readable.
    this.ratio =
        file.hints().isDetected()
            ? Long.MAX_VALUE
            : Objects.requireNonNullElse(settings.maxExpansion(), USUAL_MAX_EXPANSION);
  }

  public static DecompressedStream open(InputFile file, ReadSettings settings) {
    DecompressedStream stream = new DecompressedStream(file, file.open(), settings);
    try {
      stream.unwrap(settings);
      return stream;
    } catch (IOException | RuntimeException e) {
      stream.raw.close();
      throw BadFileException.corrupt(String.join(" and ", stream.layers), e);
    }
  }

  /** Returns the names of the layers, from the outside in. An uncompressed file has none. */
  public List<String> layers() {
    return List.copyOf(layers);
  }

  /** Writes content in place of this stream's. Whatever the layers were, gzip stands for them. */
  public static void rewrite(List<String> layers, OutputStream out, Location.Content content)
      throws IOException {
    OutputStream shielded = CloseShieldOutputStream.wrap(out);
    try (OutputStream plain =
        new BufferedOutputStream(
            layers.isEmpty() ? shielded : new GZIPOutputStream(shielded, BUFFER_BYTES),
            BUFFER_BYTES)) {
      content.writeTo(CloseShieldOutputStream.wrap(plain));
    }
  }

  @Override
  public void close() {
    try (raw) {
      in.close();
    } catch (IOException e) {
      throw BadFileException.corrupt(String.join(" and ", layers), e);
    }
  }

  private void unwrap(ReadSettings settings) throws IOException {
    byte[] head = head();
    if (SequenceFileValues.startsLike(head)) {
      push(
          "SequenceFile",
          () -> new SequenceFileValues(raw, file.size(), settings.format().equals("protobuf")));
    } else if (ZipArchiveInputStream.matches(head, head.length)) {
      push("zip", () -> new ZipMembers(file, raw));
    }
    boolean more = true;
    while (more && layers.size() < MOST_LAYERS) {
      more = pushCodec(head());
    }
  }

  /** Adds the codec that the next bytes call for, and returns whether there is one. */
  private boolean pushCodec(byte[] head) {
    InputStream outer = in;
    Optional<String> codec = detect(head);
    // Hadoop's block formats have no magic number, only a length. Hadoop also goes by the name.
    String name = layers.isEmpty() && head.length > 0 && head[0] == 0 ? file.name() : "";
    if (codec.equals(Optional.of(CompressorStreamFactory.DEFLATE))) {
      // Hadoop's stream reads every member, where that of Commons Compress stops after the first.
      push("deflate", () -> new DecompressorStream(outer, new BuiltInZlibInflater(), BUFFER_BYTES));
    } else if (codec.isPresent()) {
      CompressorStreamFactory codecs = new CompressorStreamFactory(true, XZ_MEMORY_KIB);
      push(
          requireNonNull(CODECS.get(codec.get())),
          () -> codecs.createCompressorInputStream(codec.get(), outer));
    } else if (name.endsWith("snappy")) {
      push("Hadoop Snappy", () -> new SnappyHadoopStreams().createInputStream(outer));
    } else if (name.endsWith(".lz4")) {
      push("Hadoop LZ4", () -> new Lz4HadoopStreams().createInputStream(outer));
    } else {
      return false;
    }
    return true;
  }

  private void push(String name, IOSupplier<InputStream> decoder) {
    layers.add(name);
    in =
        new BufferedInputStream(
            new DecodedLayer(name, decoder, ratio, raw::bytesRead), BUFFER_BYTES);
  }

  private byte[] head() throws IOException {
    in.mark(HEAD_BYTES);
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.reset();
    return head;
  }

  private static Optional<String> detect(byte[] head) {
    try {
      return isText(head)
          ? Optional.empty()
          : Optional.of(CompressorStreamFactory.detect(new ByteArrayInputStream(head)))
              .filter(CODECS::containsKey);
    } catch (CompressorException uncompressed) {
      return Optional.empty();
    }
  }

  /** The magic numbers of bzip2 and deflate are printable, so a row may start with one. */
  private static boolean isText(byte[] head) {
    String text = new String(head, StandardCharsets.ISO_8859_1);
    return !text.matches("(?s).*[\\x00\\x02-\\x08\\x0e-\\x1f].*")
        && (head.length == HEAD_BYTES || (head.length > 12 && Utf8.isWellFormed(head)));
  }
}
