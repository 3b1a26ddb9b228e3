package restate.commit.lock;

import java.util.Optional;

/** How one kind of store keeps a second run out. */
interface LockMechanism {
  /** Answers false if another run has the lock and is alive. */
  boolean tryTake(LockHolder holder);

  boolean isStillHeld();

  /** Does nothing if the lock is not held. */
  void release();

  /** Whoever took the lock last. */
  Optional<LockHolder> holder();
}
