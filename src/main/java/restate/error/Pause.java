package restate.error;

import java.time.Duration;

/** Sleeps that a signal can end. */
public final class Pause {
  private Pause() {}

  public static void sleep(Duration length) {
    try {
      Thread.sleep(Math.max(length.toMillis(), 0));
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    }
  }

  /** For long work that never sleeps. */
  public static void checkInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw Failure.interrupted(new InterruptedException());
    }
  }
}
