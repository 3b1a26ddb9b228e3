package restate.commit.lock;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.Durations;
import restate.platform.Platform;
import restate.storage.Location;
import restate.storage.ObjectStore;

/** The lock in a state folder. On a disk it is the operating system's, and elsewhere a lease. */
public final class TableLock implements WriterLock {
  private static final Logger LOG = LoggerFactory.getLogger(TableLock.class);
  private static final Duration LEASE = Duration.ofSeconds(20);
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration HEAD_START = Duration.ofSeconds(2);
  private static final Duration RETURN_LIMIT = Duration.ofHours(12);

  private final LockMechanism mechanism;
  private final LockHolder holder;
  private final Platform platform;
  private final Location waiting;

  private TableLock(Location folder, LockHolder holder, Platform platform) {
    this.platform = platform;
    this.mechanism = mechanism(folder, platform);
    this.holder = holder;
    this.waiting = folder.child("waiting");
  }

  /** Takes the lock, or fails with {@link ErrorCode#LOCKED} if it is still held after the wait. */
  public static TableLock acquire(
      Location state, LockHolder holder, Duration wait, Platform platform) {
    Location folder = state.child("lock");
    if (!ObjectStore.holds(folder)) {
      folder.makeFolder();
    }
    TableLock lock = new TableLock(folder, holder, platform);
    lock.await(wait);
    return lock;
  }

  /** Returns true if a run holds the lock, or was killed while it did. It takes nothing. */
  public static boolean seemsHeld(Location state, Platform platform) {
    return mechanism(state.child("lock"), platform).holder().isPresent();
  }

  private static LockMechanism mechanism(Location folder, Platform platform) {
    return folder
        .onDisk()
        .<LockMechanism>map(path -> new DiskLock(folder, path))
        .orElseGet(() -> new LeaseLock(folder, LEASE, platform));
  }

  @Override
  public void check() {
    if (!mechanism.isStillHeld()) {
      throw new Failure(
          ErrorCode.LOCK_LOST,
          "This run lost the lock to "
              + otherRun()
              + ", and stops.\nThe next run finishes what it began. See: restate status");
    }
  }

  @Override
  public boolean yieldToWaitingRun() {
    if (!waiting.exists()) {
      return false;
    }
    LOG.info("Letting a waiting run in.");
    waiting.deleteQuietly();
    mechanism.release();
    platform.sleep(HEAD_START);
    await(RETURN_LIMIT);
    return true;
  }

  @Override
  public void close() {
    mechanism.release();
  }

  private void await(Duration wait) {
    long deadline = platform.nanoTime() + TimeUnit.NANOSECONDS.convert(wait);
    boolean waited = false;
    while (!mechanism.tryTake(holder)) {
      if (platform.nanoTime() - deadline >= 0) {
        throw new Failure(
            ErrorCode.LOCKED,
            "Another run holds the lock: "
                + otherRun()
                + ".\nTry again when it has ended, or wait for it with --lock-wait 10m.");
      }
      if (!waited) {
        LOG.info("Waiting up to {} for {}.", Durations.format(wait), otherRun());
      }
      waited = true;
      // The marker is made each time, since whoever gets the lock removes it while others wait.
      waiting.makeFolder();
      platform.sleep(POLL);
    }
    // A marker that is left over only costs a needless yield, and on S3 looking for one has a
    // price.
    if (waited || !ObjectStore.holds(waiting)) {
      waiting.deleteQuietly();
    }
  }

  private String otherRun() {
    return mechanism
        .holder()
        .map(LockHolder::toString)
        .orElse("a run that has not yet said who it is");
  }
}
