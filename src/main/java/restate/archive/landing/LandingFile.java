package restate.archive.landing;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.format.catalog.FileContent;
import restate.ledger.FileFingerprint;
import restate.ledger.Version;
import restate.model.ReadSettings;
import restate.model.ReadSpec;
import restate.storage.Checksum;
import restate.storage.ChecksumDelegate;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.OpenFiles;

/**
 * A file that is offered for loading.
 *
 * @param name its path below the folder that it was found in
 * @param waitingFor what must happen before it may be read, if anything
 */
public record LandingFile(String name, FileEntry listed, Optional<String> waitingFor) {
  /** What a file waits for while a writer has it open. */
  static final String OPEN = "it is open for writing";

  private static final String UNREAD = "unread-";

  /** The cause of a failure that is about one landing file, and not about the store as a whole. */
  private static final class Unreadable extends RuntimeException {
    private Unreadable(Throwable cause) {
      super(cause.getMessage(), cause);
    }
  }

  /** Returns a file that has nothing to wait for, such as one named on the command line. */
  public static LandingFile given(String name, FileEntry listed) {
    return new LandingFile(name, listed, Optional.empty());
  }

  /** Returns the file with this path below the folder, if there is one. */
  public static Optional<LandingFile> find(Location folder, String name) {
    return folder
        .child(name)
        .stat()
        .filter(listed -> !listed.isFolder())
        .map(listed -> given(name, listed));
  }

  /** Returns true if the failure is about one landing file that cannot be read. */
  public static boolean isUnreadable(Failure failure) {
    return failure.getCause() instanceof Unreadable;
  }

  /** Returns what the reading gives, or the other result if a landing file cannot be read. */
  public static <T> T unlessUnreadable(Supplier<T> reading, Function<Failure, T> otherwise) {
    try {
      return reading.get();
    } catch (Failure e) {
      if (isUnreadable(e)) {
        return otherwise.apply(e);
      }
      throw e;
    }
  }

  public FileFingerprint fingerprint(String sha256) {
    return new FileFingerprint(name, sha256, listed.size(), listed.modified(), listed.mark(), null);
  }

  /** Returns the command that sets the file aside, for a message to end with. */
  public String skipCommand() {
    return skipCommand(name);
  }

  public static String skipCommand(String name) {
    return "restate skip " + Wording.shellWord(name) + " --reason TEXT";
  }

  /** Returns true if the file is below this folder, under its own name. */
  public boolean isIn(Optional<Location> folder) {
    return folder
        .flatMap(root -> Folders.pathBelow(root, listed.location()))
        .equals(Optional.of(name));
  }

  /** Returns a stand-in checksum for an unreadable file, valid while its size and time last. */
  public String unreadSum() {
    return UNREAD + listed.size() + "-" + listed.modified();
  }

  /** Returns a stand-in checksum for a file in which this read spec has found no rows. */
  static String foreignSum(ReadSpec readSpec) {
    return UNREAD + Checksum.of(Json.text(readSpec.asConfigured()));
  }

  static boolean isUnreadSum(String sum) {
    return sum.startsWith(UNREAD);
  }

  /** Reads the whole file for its SHA-256. Returns empty if it changed or vanished meanwhile. */
  public Optional<String> checksum() {
    return checksum(Checksum.Kind.SHA_256, ChecksumDelegate.NONE);
  }

  /** Returns true if the file has this checksum, which may be of any kind. */
  public boolean matches(String sum) {
    return matches(sum, ChecksumDelegate.NONE);
  }

  public boolean matches(String sum, ChecksumDelegate delegate) {
    return checksum(Checksum.Kind.of(sum), delegate).equals(Optional.of(sum));
  }

  /** Returns true if the file has the bytes with which a version's file was delivered. */
  public boolean isSameAs(Version.SourceFile file, ChecksumDelegate delegate) {
    return listed.size() == file.size() && matches(file.sha256(), delegate);
  }

  Optional<String> checksum(Checksum.Kind kind, ChecksumDelegate delegate) {
    // HDFS has no checksum for a file that is still being written.
    return kind == Checksum.Kind.STORE
            && !listed.isDeadEnd()
            && OpenFiles.isLeased(listed.location())
        ? Optional.empty()
        : unlessChanged(() -> Checksum.of(listed.location(), kind, delegate));
  }

  /** Returns true if the file has more bytes than this many, and those have this checksum. */
  boolean startsWith(long size, String sha256) {
    Location place = listed.location();
    Location.Access<String> sum =
        () -> {
          try (InputStream in = place.open()) {
            return Checksum.of(ByteStreams.limit(in, size));
          }
        };
    return listed.size() > size
        && unlessChanged(() -> place.attempt("read", sum)).equals(Optional.of(sha256));
  }

  /**
   * Asks something of the file's content. Returns empty if the file is changing or unreadable,
   * which the attempt to archive it will report.
   */
  public <T> Optional<T> inspect(ReadSettings settings, Function<FileContent, T> question) {
    return unlessUnreadable(
        () -> unlessChanged(() -> question.apply(FileContent.of(name, listed, settings))),
        unreadable -> Optional.empty());
  }

  public <T> Optional<T> unlessChanged(Supplier<T> reading) {
    if (listed.isDeadEnd()) {
      throw unreadable(new IOException("it is a link to nothing, or its name cannot be looked up"));
    }
    try {
      return Optional.of(reading.get()).filter(result -> listed.isUnchanged());
    } catch (Failure e) {
      if (!listed.isUnchanged()) {
        return Optional.empty();
      }
      throw e.getMessage().startsWith("Cannot read ") ? unreadable(e) : e;
    }
  }

  private Failure unreadable(Exception cause) {
    return new Failure(
        ErrorCode.STORAGE_FAILED,
        "Cannot read "
            + Wording.printable(listed.location() + ": " + Failure.reason(cause))
            + ".\nMend that and run the command again, or set it aside: "
            + skipCommand(),
        new Unreadable(cause));
  }
}
