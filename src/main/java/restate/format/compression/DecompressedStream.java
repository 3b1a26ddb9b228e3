package restate.format.compression;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.format.record.BadFileException;
import restate.model.ReadSettings;
import restate.storage.Location;

/**
 * What a file holds inside its compression, if it has any. For a zip or tar file, that is its data
 * files joined end to end. A fault in the compressed data comes out as a {@link BadFileException}.
 */
public final class DecompressedStream extends ProxyInputStream {

  private final InputFile file;
  private final InputFile.Bytes raw;
  private final Supplier<Expansion> limits;
  private final Layers layers;
  private @Nullable DecodedMembers members;

  private DecompressedStream(InputFile file, InputFile.Bytes raw, ReadSettings settings) {
    super(raw);
    this.file = file;
    this.raw = raw;
    // A file that was accepted once must stay readable.
    long ratio =
        file.hints().isDetected()
            ? Long.MAX_VALUE
            : Objects.requireNonNullElse(settings.maxExpansion(), ReadSettings.USUAL_MAX_EXPANSION);
    this.limits = () -> new Expansion(ratio, raw::bytesRead);
    this.layers = new Layers(raw, file.size(), limits);
  }

  public static DecompressedStream open(InputFile file, ReadSettings settings) {
    DecompressedStream stream = openGeneral(file, settings);
    if (file.size() >= FastGzipStream.SMALLEST_FILE && stream.layers().equals(List.of("gzip"))) {
      stream.in =
          new FastGzipStream(
              file, stream.limits.get(), stream.in, () -> openGeneral(file, settings));
    }
    return stream;
  }

  /** Opens the file with the general decoders alone. */
  static DecompressedStream openGeneral(InputFile file, ReadSettings settings) {
    DecompressedStream stream = new DecompressedStream(file, file.open(), settings);
    try {
      stream.unwrap(settings);
      return stream;
    } catch (IOException | RuntimeException e) {
      stream.raw.close();
      throw BadFileException.corrupt(String.join(" and ", stream.layers()), e);
    }
  }

  /** Returns the names of the layers, from the outside in. An uncompressed file has none. */
  public List<String> layers() {
    return layers.names();
  }

  /**
   * Returns the entries of a zip or tar file, to be read in place of this stream. A file that an
   * earlier release loaded as one text has none.
   */
  public Optional<DecodedMembers> members() {
    return Optional.ofNullable(members);
  }

  /** Returns true if these are the first 512 bytes of a zip or tar file. */
  public static boolean startsArchive(byte[] head) {
    return ZipArchiveInputStream.matches(head, head.length) || startsTar(head);
  }

  /** Returns true if these first 512 bytes can only be those of text. */
  public static boolean startsText(byte[] head) {
    return Layers.isText(head);
  }

  /** Writes content in place of this stream's. Whatever the layers were, gzip stands for them. */
  public static void rewrite(List<String> layers, OutputStream out, Location.Content content)
      throws IOException {
    OutputStream shielded = CloseShieldOutputStream.wrap(out);
    try (OutputStream plain =
        new BufferedOutputStream(
            layers.isEmpty() ? shielded : new GzipWriter(shielded), Layers.BUFFER_BYTES)) {
      content.writeTo(CloseShieldOutputStream.wrap(plain));
    }
  }

  @Override
  public void close() {
    try (raw) {
      in.close();
    } catch (IOException e) {
      throw BadFileException.corrupt(String.join(" and ", layers()), e);
    }
  }

  private void unwrap(ReadSettings settings) throws IOException {
    byte[] head = layers.head();
    if (SequenceFileValues.startsLike(head)) {
      layers.push(
          "SequenceFile",
          () -> new SequenceFileValues(raw, file.size(), settings.format().equals("protobuf")));
      layers.pushCodecs(file.name());
    } else if (ZipArchiveInputStream.matches(head, head.length)) {
      layers.push("zip", () -> joined("zip", new ZipMembers(file, raw)));
    } else if (!file.isMember()) {
      // A tar file starts with a name, which may be like a codec's magic number.
      boolean isTar = startsTar(head) || startsTar(layers.pushCodecs(file.name()).head());
      if (isTar && !isOneText()) {
        InputStream tar = layers.top();
        layers.push("tar", () -> joined("tar", new TarMembers(tar)));
      }
    }
    in = layers.top();
  }

  private InputStream joined(String kind, Members packed) {
    DecodedMembers decoded = new DecodedMembers(kind, packed, limits.get());
    members = isOneText() ? null : decoded;
    return new JoinedMembers(
        decoded, isOneText() ? Predicate.not(Members.Member::isHidden) : Members.Member::isData);
  }

  private boolean isOneText() {
    ReadHints hints = file.hints();
    return hints.recorded().map(dialect -> dialect.members().isEmpty()).orElse(hints.isLegacy());
  }

  private static boolean startsTar(byte[] head) {
    return TarArchiveInputStream.matches(head, head.length);
  }
}
