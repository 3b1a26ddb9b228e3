package restate.lock;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import restate.ledger.Json;
import restate.storage.Location;

/** The operating system's lock, which ends with its process and with nothing else. */
final class DiskLock implements Mechanism {
  /** Closing any channel to a file frees the whole process's lock on it, so threads check here. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Location folder;
  private final Path file;
  private @Nullable FileChannel channel;

  DiskLock(Location folder, Path onDisk) {
    this.folder = folder;
    this.file = onDisk.resolve("lock");
  }

  @Override
  public boolean tryTake(Holder holder) {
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
    // A lock on a file that has been removed keeps nobody out.
    return channel != null && Files.exists(file);
  }

  @Override
  public void release() {
    if (channel != null) {
      close();
    }
  }

  @Override
  public Optional<Holder> holder() {
    return Json.read(folder.child("holder.json"), Holder.class);
  }

  private boolean take(Holder holder) throws IOException {
    channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    if (channel.tryLock() == null) {
      return false;
    }
    Files.write(file.resolveSibling("holder.json"), Json.bytes(holder));
    return true;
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
