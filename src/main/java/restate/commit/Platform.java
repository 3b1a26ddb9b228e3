package restate.commit;

import java.time.Clock;
import java.time.Duration;
import restate.error.ErrorCode;

/**
 * Time, randomness and the size of a batch, as the kernel sees them. A simulation supplies its own,
 * to replay a schedule.
 */
public interface Platform {
  /** Returns this machine's platform, with the given wall clock. */
  static Platform system(Clock clock) {
    return new SystemPlatform(clock);
  }

  Clock clock();

  /** Returns a reading that only moves forward, for measuring how long something takes. */
  long nanoTime();

  /** Sleeps, and fails with {@link ErrorCode#INTERRUPTED} on a signal. */
  void sleep(Duration length);

  /** Runs a task in the background at this interval. The result stops it, and waits for its end. */
  Runnable repeat(Duration interval, Runnable task);

  /** Returns 16 hexadecimal digits that no other process will choose. */
  String randomId();

  /** Returns how many periods may share their statements, and so one hold of the lock. */
  int periodsPerBatch();
}
