package restate.error;

import java.time.Duration;

/** Sleeps and checks that turn an interrupt, such as a signal, into a {@link Failure}. */
public final class Pause {
  private Pause() {}

  public static void sleep(Duration length) {
    try {
      Thread.sleep(Math.max(length.toMillis(), 0));
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    }
  }

  /** Fails if the thread was interrupted. Long-running work that never sleeps should call this. */
  public static void checkInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw Failure.interrupted(new InterruptedException());
    }
  }
}
