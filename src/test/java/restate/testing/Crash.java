package restate.testing;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.atomic.AtomicInteger;
import restate.run.Progress;

/** Ends a command at a step boundary, past every handler of failures. */
public final class Crash extends Error {
  /** Runs the command until the step comes up for the given time. Answers whether it came up. */
  @CanIgnoreReturnValue
  public static boolean at(Site site, Progress.Step step, int occurrence, String... args) {
    AtomicInteger seen = new AtomicInteger();
    try {
      site.run(
              (reached, subject) -> {
                if (reached == step && seen.incrementAndGet() == occurrence) {
                  throw new Crash();
                }
              },
              args)
          .exits(0);
      return false;
    } catch (Crash expected) {
      return true;
    }
  }
}
