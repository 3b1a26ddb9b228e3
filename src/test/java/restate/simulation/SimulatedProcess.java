package restate.simulation;

import com.google.common.base.Throwables;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import restate.platform.Platform;

/**
 * One command's process. Each call to storage or Hive is a step, at which it may be paused, frozen
 * or killed.
 */
final class SimulatedProcess implements Platform {
  private static final ThreadLocal<SimulatedProcess> CURRENT = new ThreadLocal<>();

  private final String name;
  private final Scheduler scheduler;
  private final Faults faults;
  private final Semaphore turn = new Semaphore(0);
  private @Nullable Thread thread;
  private @Nullable Throwable bug;
  private volatile boolean killed;
  private boolean ended;
  private boolean waiting;
  private boolean frozen;
  private int steps;
  private int quantum;

  /**
   * What goes wrong for a process. A step of -1 never comes.
   *
   * @param statementFaults the chance that a statement which changes the table goes wrong
   */
  record Faults(int killAtStep, int freezeAtStep, Duration shortestFreeze, double statementFaults) {
    static final Faults NONE = new Faults(-1, -1, 0);

    Faults(int killAtStep, int freezeAtStep, double statementFaults) {
      this(killAtStep, freezeAtStep, Duration.ofSeconds(5), statementFaults);
    }
  }

  /** Unwinds a killed process. Whatever its handlers try throws again, so they tidy nothing. */
  static final class Killed extends Error {
    Killed() {
      super(null, null, false, false);
    }
  }

  SimulatedProcess(String name, Scheduler scheduler, Faults faults) {
    this.name = name;
    this.scheduler = scheduler;
    this.faults = faults;
  }

  static SimulatedProcess current() {
    return CURRENT.get();
  }

  /** Returns true at this share of the rate at which its statements go wrong. */
  boolean meetsFault(double share) {
    return scheduler.random().nextDouble() < share * faults.statementFaults();
  }

  void start(Runnable body) {
    thread =
        new Thread(
            () -> {
              CURRENT.set(this);
              turn.acquireUninterruptibly();
              try {
                body.run();
              } catch (Killed expected) {
                log("is gone");
              } catch (RuntimeException | Error e) {
                bug = e;
              } finally {
                ended = true;
                scheduler.handBack();
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    scheduler.add(this);
  }

  /**
   * Marks a point at which anything can happen. Timers and worker threads pass straight through.
   */
  void step() {
    if (!Thread.currentThread().equals(thread)) {
      return;
    }
    checkAlive();
    steps++;
    if (steps == faults.killAtStep()) {
      Scheduler.awaitWorkers();
      log("is killed");
      kill();
    } else if (steps == faults.freezeAtStep()) {
      freeze();
    } else if (--quantum <= 0) {
      pause();
    }
    checkAlive();
  }

  void freeze() {
    long millis = faults.shortestFreeze().toMillis() + scheduler.random().nextInt(90_000);
    log("freezes for " + millis + " ms");
    frozen = true;
    sleep(Duration.ofMillis(millis));
    frozen = false;
    log("wakes");
  }

  void kill() {
    killed = true;
  }

  boolean isKilled() {
    return killed;
  }

  Faults faults() {
    return faults;
  }

  boolean isReady() {
    return !waiting;
  }

  /** Throws again whatever the process died of, unless it was killed. */
  boolean hasEnded() {
    if (bug != null && !killed) {
      Throwables.throwIfUnchecked(bug);
    }
    return ended;
  }

  void resume(int stepsAllowed) {
    quantum = stepsAllowed;
    turn.release();
  }

  void log(String event) {
    scheduler.log(name + " " + event);
  }

  @Override
  public Clock clock() {
    return ((InstantSource) () -> Instant.ofEpochMilli(scheduler.now())).withZone(ZoneOffset.UTC);
  }

  @Override
  public long nanoTime() {
    return TimeUnit.MILLISECONDS.toNanos(scheduler.now());
  }

  @Override
  public void sleep(Duration length) {
    checkAlive();
    waiting = true;
    scheduler.after(Math.max(length.toMillis(), 0), () -> waiting = false);
    pause();
    checkAlive();
  }

  /** The task stands still while the process is frozen, as a thread of it would. */
  @Override
  public Runnable repeat(Duration interval, Runnable task) {
    AtomicBoolean stopped = new AtomicBoolean();
    scheduler.after(
        interval.toMillis(),
        new Runnable() {
          @Override
          public void run() {
            if (!stopped.get() && !killed && !ended) {
              if (!frozen) {
                task.run();
              }
              scheduler.after(interval.toMillis(), this);
            }
          }
        });
    return () -> stopped.set(true);
  }

  @Override
  public String randomId() {
    return HexFormat.of().toHexDigits(scheduler.random().nextLong());
  }

  /** Small batches make a run yield its lock in the middle of a few periods. */
  @Override
  public int periodsPerBatch() {
    return 2;
  }

  private void pause() {
    scheduler.handBack();
    turn.acquireUninterruptibly();
  }

  private void checkAlive() {
    if (killed) {
      throw new Killed();
    }
  }
}
