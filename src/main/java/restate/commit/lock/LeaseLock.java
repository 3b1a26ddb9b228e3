package restate.commit.lock;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.model.Durations;
import restate.platform.Platform;
import restate.storage.FileEntry;
import restate.storage.Json;
import restate.storage.Location;

/**
 * A lock for HDFS and S3. The run that created the highest-numbered file holds the lock, for as
 * long as it keeps changing that file. A rival watches for changes and never compares the file's
 * time with its own clock, so the hosts' clocks need not agree.
 */
final class LeaseLock implements LockMechanism {
  private static final Logger LOG = LoggerFactory.getLogger(LeaseLock.class);
  private static final Pattern NAME = Pattern.compile("[0-9]{12}\\.json");

  private static final int BEATS_PER_LEASE = 20;

  private final Location folder;
  private final Duration lease;
  private final LeaseFiles files;
  private final Platform platform;
  private @Nullable Location mine;
  private Runnable stopHeartbeat = () -> {};
  private long lastBeat;

  LeaseLock(Location folder, Duration lease, Platform platform) {
    this.platform = platform;
    this.folder = folder;
    this.lease = lease;
    this.files = LeaseFiles.in(folder);
  }

  @Override
  public boolean tryTake(LockHolder holder) {
    Optional<FileEntry> last = newest();
    if (last.isPresent() && isAlive(last.get())) {
      return false;
    }
    long number = last.map(file -> Long.parseLong(file.name(), 0, 12, 10)).orElse(0L) + 1;
    Location file = folder.child(String.format(Locale.ROOT, "%012d.json", number));
    if (!file.create(Json.bytes(holder))) {
      return false;
    }
    try {
      files.checkExclusive(file, holder);
    } catch (Failure e) {
      quietly(() -> files.release(file));
      throw e;
    }
    // A slow run may create a number that has since been used and deleted, so check it is newest.
    List<FileEntry> all = generations().toList();
    if (all.isEmpty() || !all.get(all.size() - 1).location().equals(file)) {
      return false;
    }
    mine = file;
    stopHeartbeat = platform.repeat(lease.dividedBy(BEATS_PER_LEASE), () -> beat(file, holder));
    all.subList(0, all.size() - 1).forEach(old -> quietly(() -> files.delete(old.location())));
    return true;
  }

  @Override
  public boolean isStillHeld() {
    return mine != null && isNewest(mine);
  }

  @Override
  public void release() {
    if (mine == null) {
      return;
    }
    stopHeartbeat.run();
    Location file = mine;
    mine = null;
    quietly(() -> files.release(file));
  }

  @Override
  public Optional<LockHolder> holder() {
    return newest()
        .filter(file -> !files.isReleased(file))
        .flatMap(file -> Json.read(file.location(), LockHolder.class));
  }

  /** Returns true at the next heartbeat, or false on a release or after a lease without one. */
  private boolean isAlive(FileEntry seen) {
    if (files.isReleased(seen)) {
      return false;
    }
    long deadline = platform.nanoTime() + lease.toNanos();
    while (platform.nanoTime() < deadline) {
      platform.sleep(lease.dividedBy(2L * BEATS_PER_LEASE));
      // Both are taken from a listing, since a store may round the time of a single file.
      Optional<FileEntry> now = newest();
      if (!now.equals(Optional.of(seen))) {
        return now.filter(file -> file.name().equals(seen.name()) && files.isReleased(file))
            .isEmpty();
      }
    }
    LOG.warn("The lock's holder has been silent for {}. Taking over.", Durations.format(lease));
    return false;
  }

  /** Sends a heartbeat. Each one sets a different time, even if the clock has not moved. */
  private void beat(Location file, LockHolder holder) {
    lastBeat = Math.max(lastBeat + 1, platform.clock().millis());
    quietly(() -> files.beat(file, holder, lastBeat));
  }

  private static void quietly(Runnable change) {
    try {
      change.run();
    } catch (Failure e) {
      // At worst the lease runs out, which the holder checks for before each change.
      LOG.debug("Cannot touch the lock", e);
    }
  }

  private boolean isNewest(Location file) {
    return newest().map(FileEntry::location).equals(Optional.of(file));
  }

  private Optional<FileEntry> newest() {
    return generations().max(Comparator.comparing(FileEntry::name));
  }

  private Stream<FileEntry> generations() {
    return folder.list().stream().filter(file -> NAME.matcher(file.name()).matches());
  }
}
