package restate.simulation;

import static com.google.common.base.Preconditions.checkState;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import restate.storage.Workers;

/**
 * Runs simulated processes one at a time on a virtual clock. Each has a thread, but only the one
 * that holds the baton runs, so a seed decides the whole interleaving.
 */
final class Scheduler {

  private static final Duration LONGEST_SCHEDULE = Duration.ofDays(2);

  private final Random random;
  private final Semaphore baton = new Semaphore(0);
  private final List<SimulatedProcess> processes = new ArrayList<>();
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::time).thenComparingLong(Timer::order));
  private final List<String> trace = new ArrayList<>();
  private long start = Instant.parse("2017-01-13T00:00:00Z").toEpochMilli();
  private volatile long now = start;
  private long timersSet;
  private boolean metFault;
  private Runnable afterFault = () -> {};

  private record Timer(long time, long order, Runnable action) {}

  Scheduler(long seed) {
    this.random = new Random(seed);
  }

  Random random() {
    return random;
  }

  long now() {
    return now;
  }

  /** Sets the clock, before anything has happened. */
  void startAt(Instant time) {
    start = time.toEpochMilli();
    now = start;
  }

  /** Has the action run between two steps, once this much virtual time has passed. */
  void after(long millis, Runnable action) {
    timers.add(new Timer(now + millis, timersSet++, action));
  }

  void add(SimulatedProcess process) {
    processes.add(process);
  }

  /** Returns true if a process has frozen, and so may have lost its lock. */
  boolean hasFrozen() {
    return trace.stream().anyMatch(line -> line.contains(" freezes for "));
  }

  /**
   * Has the action run once, when a process next meets a fault that was set for one of its steps.
   */
  void afterNextFault(Runnable action) {
    afterFault = action;
  }

  boolean hasMetFault() {
    return metFault;
  }

  void noteFault() {
    metFault = true;
    Runnable action = afterFault;
    afterFault = () -> {};
    action.run();
  }

  void log(String event) {
    trace.add(String.format(Locale.ROOT, "%8.1f %s", (now - start) / 1000.0, event));
  }

  List<String> trace() {
    return trace;
  }

  /** Runs until every process has ended, and every timer has fired. */
  void runUntilQuiet() {
    runUntil(() -> false);
  }

  /** Runs until every process has ended. What they have sent may still be on its way. */
  void runUntilEnded() {
    runUntil(processes::isEmpty);
  }

  private void runUntil(BooleanSupplier isOver) {
    while (true) {
      processes.removeIf(SimulatedProcess::hasEnded);
      List<SimulatedProcess> ready = processes.stream().filter(SimulatedProcess::isReady).toList();
      if (!ready.isEmpty()) {
        resume(ready.get(random.nextInt(ready.size())));
      } else if (timers.isEmpty() || isOver.getAsBoolean()) {
        return;
      } else {
        Timer timer = timers.remove();
        now = timer.time();
        checkState(now - start < LONGEST_SCHEDULE.toMillis(), "The processes never end");
        timer.action().run();
      }
    }
  }

  /** Lets the threads of a schedule that has failed come to an end. */
  void killAll() {
    processes.stream()
        .filter(process -> !process.hasEnded())
        .forEach(
            process -> {
              process.kill();
              resume(process);
            });
  }

  /** Is called by the running process, which then waits for its next turn. */
  void handBack() {
    baton.release();
  }

  private void resume(SimulatedProcess process) {
    process.resume(1 + random.nextInt(40));
    baton.acquireUninterruptibly();
    awaitWorkers();
  }

  /** restate's worker threads run freely, so nothing else may happen until they are idle. */
  static void awaitWorkers() {
    ThreadPoolExecutor workers = (ThreadPoolExecutor) Workers.pool();
    while (workers.getCompletedTaskCount() < workers.getTaskCount()) {
      LockSupport.parkNanos(20_000);
    }
  }
}
