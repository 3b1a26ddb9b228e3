package restate.command.load.watch;

import static com.google.common.collect.Comparators.max;
import static com.google.common.collect.Comparators.min;

import com.google.common.base.Stopwatch;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.function.Supplier;

/** Spaces one table's listings by what they cost, so that no landing folder can make them dear. */
final class ListingPace {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final Duration SHORTEST = Duration.ofMillis(500);

  /** All tables together list for at most one part in this many of a core's time. */
  private static final int PROCESSOR_PARTS = 400;

  /** The same for the time that they wait for their stores, and for one table with new files. */
  private static final int PARTS = 10;

  private final Stopwatch uptime;
  private Duration due = Duration.ZERO;
  private Duration earliest = Duration.ZERO;
  private Duration pendingSince = Duration.ZERO;
  private Duration lastTaken = Duration.ZERO;
  private long lastNanos;

  ListingPace(Stopwatch uptime) {
    this.uptime = uptime;
  }

  boolean isDue() {
    return uptime.elapsed().compareTo(max(due, earliest)) >= 0;
  }

  /** Makes a listing, and sets the time of the next, for a table that is one of so many. */
  <T> T time(Supplier<T> listing, int tables) {
    Duration start = uptime.elapsed();
    long nanosBefore = THREADS.getCurrentThreadCpuTime();
    T result = listing.get();
    long nanos = THREADS.getCurrentThreadCpuTime() - nanosBefore;
    Duration end = uptime.elapsed();
    // One slow listing may be due to a collection, or to code that is not compiled yet.
    Duration taken = min(end.minus(start), lastTaken);
    Duration share =
        max(
            taken.multipliedBy(PARTS),
            Duration.ofNanos(Math.min(nanos, lastNanos) * PROCESSOR_PARTS));
    lastTaken = end.minus(start);
    lastNanos = nanos;
    earliest = end.plus(taken.multipliedBy(PARTS));
    due = end.plus(max(SHORTEST, share.multipliedBy(tables)));
    return result;
  }

  /** Brings the next listing forward, because a file has come or gone. */
  void hurry() {
    due = Duration.ZERO;
  }

  void pendingChanged() {
    pendingSince = uptime.elapsed();
  }

  /** Brings the next listing forward for a pending file, the less so the longer it has waited. */
  void followPending() {
    Duration now = uptime.elapsed();
    due = min(due, now.plus(now.minus(pendingSince).dividedBy(PARTS)));
  }
}
