package restate.storage;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;

/**
 * A path with its file system. Whatever goes wrong comes out as a {@link Failure} that names it.
 */
public final class Location {
  private static final String DRAFT = ".draft-";

  private final FileSystem fileSystem;
  private final Path path;

  public Location(FileSystem fileSystem, Path path) {
    this.fileSystem = fileSystem;
    this.path = path;
  }

  /** Work on a file. */
  public interface Access<T> {
    T run() throws IOException;
  }

  /** Writes a file's bytes. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  public FileSystem fileSystem() {
    return fileSystem;
  }

  public Path path() {
    return path;
  }

  public String name() {
    return path.getName();
  }

  public Location child(String relative) {
    // A plain string would be taken for a URI at its first colon.
    URI uri = path.toUri();
    return new Location(
        fileSystem, new Path(uri.getScheme(), uri.getAuthority(), uri.getPath() + "/" + relative));
  }

  public Location parent() {
    return new Location(fileSystem, path.getParent());
  }

  /** The same file for java.nio, if it is on a disk of this machine. */
  public Optional<java.nio.file.Path> onDisk() {
    return fileSystem instanceof LocalDisk disk
        ? Optional.of(disk.pathToFile(path).toPath())
        : Optional.empty();
  }

  public Optional<FileEntry> stat() {
    return attempt(
        "look at",
        () -> {
          try {
            return Optional.of(listed(this, fileSystem.getFileStatus(path)));
          } catch (FileNotFoundException e) {
            checkReallyAbsent();
            return Optional.empty();
          }
        });
  }

  public boolean exists() {
    return stat().isPresent();
  }

  /** A folder's entries by name; none if it does not exist. */
  public List<FileEntry> list() {
    return attempt(
        "list",
        () -> {
          try {
            return Stream.of(fileSystem.listStatus(path))
                .map(status -> listed(child(status.getPath().getName()), status))
                .sorted(Comparator.comparing(FileEntry::name))
                .toList();
          } catch (FileNotFoundException e) {
            checkReallyAbsent();
            return List.of();
          }
        });
  }

  /** The names alone, in any order. On a disk that spares a look at each file. */
  public List<String> names() {
    return onDisk()
        .map(folder -> folder.toFile().list())
        .map(List::of)
        .orElseGet(() -> list().stream().map(FileEntry::name).toList());
  }

  public boolean isOnSameStoreAs(Location other) {
    return fileSystem.getUri().equals(other.fileSystem.getUri());
  }

  /** The sum that the store keeps of the file's bytes, if it keeps any. */
  Optional<byte[]> storeChecksum() {
    return attempt(
        "get the checksum of",
        () -> Optional.ofNullable(fileSystem.getFileChecksum(path)).map(FileChecksum::getBytes));
  }

  /** Whether the store knows that a writer still has the file open. */
  public boolean isBeingWritten() {
    return fileSystem instanceof LeaseRecoverable store
        && exists()
        && !attempt("look at", () -> store.isFileClosed(path));
  }

  public InputStream open() throws IOException {
    return fileSystem.open(path);
  }

  public byte[] read() {
    return attempt(
        "read",
        () -> {
          Optional<java.nio.file.Path> file = onDisk();
          try (InputStream in =
              file.isPresent() ? new FileInputStream(file.get().toFile()) : open()) {
            return in.readAllBytes();
          }
        });
  }

  /** Writes a hidden file in this folder, safe against a power cut, to be renamed or deleted. */
  public Location draft(Content content) {
    Location draft = child(DRAFT + UUID.randomUUID());
    try {
      return attempt(
          "write to",
          () -> {
            try (FSDataOutputStream out = fileSystem.create(draft.path, false)) {
              content.writeTo(out);
              out.hsync();
            }
            return draft;
          });
    } catch (Failure e) {
      draft.deleteQuietly();
      throw e;
    }
  }

  /** Removes the drafts that killed writers left in this folder. */
  public void deleteDrafts() {
    list().stream()
        .filter(e -> e.name().startsWith(DRAFT))
        .forEach(e -> e.location().deleteQuietly());
  }

  /** Creates the file whole or not at all. Answers false if it is there already. */
  public boolean create(byte[] bytes) {
    Location draft = parent().draft(out -> out.write(bytes));
    try {
      return draft.renameUnlessTaken(this);
    } finally {
      draft.deleteQuietly();
    }
  }

  /** Creates a file that only its owner can read. */
  public void createPrivate(byte[] bytes) {
    makeParent();
    attempt(
        "write",
        () -> {
          Optional<java.nio.file.Path> file = onDisk();
          if (file.isPresent()) {
            Files.createFile(
                file.get(),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
          }
          try (OutputStream out =
              fileSystem
                  .createFile(path)
                  .overwrite(true)
                  .permission(new FsPermission("600"))
                  .build()) {
            out.write(bytes);
          }
          return this;
        });
  }

  /** Renames atomically. Answers false, and changes nothing, if the target exists. */
  public boolean renameUnlessTaken(Location target) {
    return target.attempt(
        "create",
        () -> {
          Optional<java.nio.file.Path> file = onDisk();
          if (file.isPresent()) {
            return LocalDisk.renameUnlessTaken(
                file.get(), target.onDisk().orElseThrow(), name().startsWith(DRAFT));
          }
          boolean renamed = fileSystem.rename(path, target.path);
          if (!renamed && !target.exists()) {
            throw new IOException("the file system refused to rename " + name() + " to it");
          }
          return renamed;
        });
  }

  public void makeFolder() {
    attempt("create", () -> fileSystem.mkdirs(path));
  }

  public void setModified(long epochMillis) {
    attempt(
        "touch",
        () -> {
          fileSystem.setTimes(path, epochMillis, -1);
          return this;
        });
  }

  /** Deletes the file, or the folder with all in it. */
  public void delete() {
    attempt(
        "delete",
        () -> {
          if (!fileSystem.delete(path, true) && exists()) {
            throw new IOException("the file system refused");
          }
          return this;
        });
  }

  /** Deletes what nobody needs, and lets it be if that fails. */
  public void deleteQuietly() {
    try {
      delete();
    } catch (Failure e) {
      LoggerFactory.getLogger(Location.class).debug("Left behind: {}", this, e);
    }
  }

  /** Runs work on this file, and turns what goes wrong into "Cannot (verb) (file): (cause)". */
  @CanIgnoreReturnValue
  public <T> T attempt(String verb, Access<T> access) {
    try {
      return access.run();
    } catch (IOException | FSError | IllegalArgumentException e) {
      // Hadoop's local streams throw FSError for a full disk. Those of HDFS throw one exception
      // from both write and close, which try-with-resources turns into an IllegalArgumentException.
      if (e instanceof IllegalArgumentException other && !(e.getCause() instanceof IOException)) {
        throw other;
      }
      throw new Failure(
          ErrorCode.STORAGE_FAILED,
          "Cannot "
              + verb
              + " "
              + Wording.printable(toString())
              + ": "
              + Wording.printable(Failure.reason(e))
              + ".\nMend that, then run the same command again.",
          e);
    }
  }

  /** With its scheme, as Hive takes it. */
  public String uri() {
    return path.toString();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Location that && path.equals(that.path);
  }

  @Override
  public int hashCode() {
    return path.hashCode();
  }

  @Override
  public String toString() {
    return onDisk().map(Object::toString).orElseGet(this::uri);
  }

  private void makeParent() {
    parent().makeFolder();
  }

  /** Hadoop calls a local file absent when it merely may not look, which would hide a ledger. */
  private void checkReallyAbsent() throws IOException {
    Optional<java.nio.file.Path> file = onDisk();
    if (file.isPresent()) {
      try {
        Files.readAttributes(file.get(), BasicFileAttributes.class);
      } catch (NoSuchFileException absent) {
        return;
      }
    }
  }

  private static FileEntry listed(Location location, FileStatus status) {
    return new FileEntry(
        location, status.isDirectory(), status.getLen(), status.getModificationTime());
  }
}
