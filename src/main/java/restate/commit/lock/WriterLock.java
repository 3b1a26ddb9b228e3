package restate.commit.lock;

import restate.error.ErrorCode;

/** The right to change one state folder and its table. */
public interface WriterLock extends AutoCloseable {
  /** The lock of a dry run, which changes nothing and must not hold up a real run. */
  WriterLock NONE =
      new WriterLock() {
        @Override
        public void check() {}

        @Override
        public boolean yieldToWaitingRun() {
          return false;
        }

        @Override
        public void close() {}
      };

  /** Fails with {@link ErrorCode#LOCK_LOST} if another run has taken the lock. */
  void check();

  /**
   * Lets in a run that is waiting, and waits to get the lock back. Returns whether there was one.
   */
  boolean yieldToWaitingRun();

  @Override
  void close();
}
