package restate.platform;

import java.time.Clock;
import java.time.Duration;
import restate.error.ErrorCode;

/**
 * Supplies the kernel with time, randomness and the batch size. A simulation supplies its own
 * implementation, so that it can replay a schedule.
 */
public interface Platform {
  /** Returns this machine's platform, with the given wall clock. */
  static Platform system(Clock clock) {
    return new SystemPlatform(clock);
  }

  Clock clock();

  /** Returns a monotonic time, for measuring how long something takes. */
  long nanoTime();

  /** Sleeps, and fails with {@link ErrorCode#INTERRUPTED} on a signal. */
  void sleep(Duration length);

  /** Repeats a task in the background. The returned action stops the task and waits for its end. */
  Runnable repeat(Duration interval, Runnable task);

  /** Returns 16 hexadecimal digits that no other process will choose. */
  String randomId();

  /** Returns how many periods may share their statements, and so one hold of the lock. */
  int periodsPerBatch();
}
