package restate.commit.lock;

import java.util.Optional;

/** How one kind of file system keeps a second run out. */
interface LockMechanism {
  /** Tries to take the lock. Returns false if another run holds it and is alive. */
  boolean tryTake(LockHolder holder);

  boolean isStillHeld();

  /** Releases the lock, or does nothing if it is not held. */
  void release();

  /** Returns the process that took the lock last. */
  Optional<LockHolder> holder();
}
