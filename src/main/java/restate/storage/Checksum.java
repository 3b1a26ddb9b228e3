package restate.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import com.google.common.hash.HashingOutputStream;
import com.google.common.primitives.Ints;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.fs.FileChecksum;

/** Computes a file's checksum: its SHA-256 in hexadecimal, or the file system's own checksum. */
public final class Checksum {
  private static final int LEAST_BUFFER_BYTES = 16 * 1024;
  private static final int BUFFER_BYTES = 256 * 1024;

  /** A copy of this size or more, from one local disk to another, is kept out of the cache. */
  private static final long UNCACHED_BYTES = 8 * 1024 * 1024;

  private static final String OF_STORE = "fs-";

  private Checksum() {}

  /** A kind of checksum. Checksums of different kinds cannot be compared. */
  public enum Kind {
    SHA_256,
    /**
     * The file system's own checksum, which needs no read of the file. SHA-256 is used instead
     * where there is none, as on a local disk.
     */
    STORE;

    public static Kind of(String sum) {
      return sum.startsWith(OF_STORE) ? STORE : SHA_256;
    }
  }

  public static String of(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }

  /** Returns the SHA-256 of the rest of the stream. */
  public static String of(InputStream in) throws IOException {
    return of((Location.Content) in::transferTo);
  }

  /** Returns the SHA-256 of what the content writes. */
  public static String of(Location.Content content) throws IOException {
    HashingOutputStream hashing =
        new HashingOutputStream(Hashing.sha256(), OutputStream.nullOutputStream());
    content.writeTo(hashing);
    return hashing.hash().toString();
  }

  public static String of(Location file, Kind kind) {
    if (kind == Kind.STORE) {
      Location.Access<Optional<FileChecksum>> ask =
          () -> Optional.ofNullable(file.fileSystem().getFileChecksum(file.path()));
      Optional<FileChecksum> own = file.attempt("get the checksum of", ask);
      if (own.isPresent()) {
        return OF_STORE + HexFormat.of().formatHex(own.get().getBytes());
      }
    }
    return copy(file, OutputStream.nullOutputStream(), file, () -> true);
  }

  public static String of(Location file, Kind kind, ChecksumDelegate delegate) {
    return delegate
        .sha256(file)
        .filter(any -> kind == Kind.SHA_256)
        .orElseGet(() -> of(file, kind));
  }

  public static boolean matches(Location file, String sum) {
    return of(file, Kind.of(sum)).equals(sum);
  }

  /** Copies a file to a draft in the folder, and sums it in the same pass. */
  public static ChecksumDelegate.Copy copyToDraft(
      Location file, Location folder, BooleanSupplier wanted) {
    AtomicReference<String> sha256 = new AtomicReference<>();
    if (folder.onDisk().isPresent()
        && file.onDisk().filter(path -> path.toFile().length() >= UNCACHED_BYTES).isPresent()) {
      Original original = new Original(file);
      Location draft =
          folder.uncachedDraft(out -> sha256.set(copy(file, original.noting(out), folder, wanted)));
      return new ChecksumDelegate.Copy(draft, requireNonNull(sha256.get()), original);
    }
    Location draft = folder.draft(out -> sha256.set(copy(file, out, folder, wanted)));
    return new ChecksumDelegate.Copy(draft, requireNonNull(sha256.get()));
  }

  /**
   * Copies a file and returns its SHA-256, in one pass. It fails as soon as {@code wanted} is
   * false. An error names the source or the destination, whichever failed.
   */
  public static String copy(
      Location file, OutputStream out, Location destination, BooleanSupplier wanted) {
    HashingOutputStream hashing = new HashingOutputStream(Hashing.sha256(), out);
    return file.attempt(
        "read",
        () -> {
          try (InputStream in = file.open()) {
            // Most files of a feed with thousands are small.
            byte[] buffer =
                new byte[Ints.constrainToRange(in.available(), LEAST_BUFFER_BYTES, BUFFER_BYTES)];
            for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
              if (!wanted.getAsBoolean()) {
                throw new InterruptedIOException();
              }
              int count = read;
              destination.perform("write to", () -> hashing.write(buffer, 0, count));
            }
          }
          return hashing.hash().toString();
        });
  }
}
