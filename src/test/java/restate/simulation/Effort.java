package restate.simulation;

import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * How much is simulated. {@code -Dschedules=N} asks for a long run, and {@code -Dseed=S} for one
 * schedule.
 */
final class Effort {
  private static final @Nullable Integer SCHEDULES = Integer.getInteger("schedules");

  private Effort() {}

  /** Returns the seeds of a test's random schedules. */
  static LongStream seeds(int usually) {
    Long replay = Long.getLong("seed");
    return replay == null
        ? LongStream.range(0, Objects.requireNonNullElse(SCHEDULES, usually))
        : LongStream.of(replay);
  }

  /** Returns how many steps apart a test that goes through a command's steps puts its faults. */
  static int stride(int usually) {
    return SCHEDULES == null ? usually : 1;
  }

  /** Returns how many times it goes through them, each time with other choices of the scheduler. */
  static int rounds() {
    return SCHEDULES == null ? 1 : Math.max(1, SCHEDULES / 500);
  }
}
