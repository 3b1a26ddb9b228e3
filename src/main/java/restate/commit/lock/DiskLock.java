package restate.commit.lock;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.storage.Json;
import restate.storage.Location;

/** The operating system's file lock, which never expires while its process is alive. */
final class DiskLock implements LockMechanism {
  /** Closing any channel to a file frees the process's lock on it, so threads check this first. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Location folder;
  private final Path file;
  private @Nullable FileChannel channel;
  private Optional<Object> identity = Optional.empty();

  DiskLock(Location folder, Path onDisk) {
    this.folder = folder;
    this.file = onDisk.resolve("lock");
  }

  @Override
  public boolean tryTake(LockHolder holder) {
    if (!HELD_HERE.add(file)) {
      return false;
    }
    boolean taken = false;
    try {
      taken = folder.attempt("lock", () -> take(holder));
      return taken;
    } finally {
      if (!taken) {
        close();
      }
    }
  }

  @Override
  public boolean isStillHeld() {
    // A lock on a file that has been removed keeps nobody out, and a rival makes the file anew.
    return channel != null && identity.isPresent() && identity.equals(identify());
  }

  @Override
  public void release() {
    if (isStillHeld()) {
      try {
        // The file is emptied and not deleted, so that a script which watches it can always read
        // it.
        Files.write(file.resolveSibling("holder.json"), new byte[0]);
      } catch (IOException e) {
        LoggerFactory.getLogger(DiskLock.class).debug("Cannot clear the holder of {}", file, e);
      }
    }
    if (channel != null) {
      close();
    }
  }

  @Override
  public Optional<LockHolder> holder() {
    return Json.read(folder.child("holder.json"), LockHolder.class);
  }

  private boolean take(LockHolder holder) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    identity = identify();
    if (channel.tryLock() == null || !isStillHeld()) {
      return false;
    }
    Files.write(file.resolveSibling("holder.json"), Json.bytes(holder));
    return true;
  }

  /** Returns the file's inode, or empty if the file is gone. An open file's inode is not reused. */
  private Optional<Object> identify() {
    try {
      return Optional.of(
          Objects.requireNonNullElse(
              Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(DiskLock.class).debug("Cannot close {}", file, e);
    } finally {
      channel = null;
      HELD_HERE.remove(file);
    }
  }
}
