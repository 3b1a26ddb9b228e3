package restate.simulation;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Random;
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

  private static final Duration LONG_FREEZE = Duration.ofMinutes(5);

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
    step(Faults.Step.CHANGE);
  }

  /** Does the same, and returns the fault that the caller must act out, if there is one. */
  @CanIgnoreReturnValue
  Faults.@Nullable Kind step(Faults.Step step) {
    if (!Thread.currentThread().equals(thread)) {
      return null;
    }
    checkAlive();
    Faults.Kind fault = step.compareTo(faults.counted()) >= 0 ? faults.atStep().get(++steps) : null;
    if (fault != null) {
      Scheduler.awaitWorkers();
      scheduler.noteFault();
    }
    if (fault == Faults.Kind.KILL) {
      log("is killed");
      kill();
    } else if (fault == Faults.Kind.FREEZE) {
      freeze();
    } else if (fault == Faults.Kind.LONG_FREEZE) {
      freeze(LONG_FREEZE.toMillis());
    } else if (--quantum <= 0) {
      pause();
    }
    checkAlive();
    return fault;
  }

  /** Half of the freezes end just after the lease, while a rival that has taken it is at work. */
  void freeze() {
    Random random = scheduler.random();
    freeze(random.nextBoolean() ? 20_000 + random.nextInt(8_000) : 5_000 + random.nextInt(90_000));
  }

  private void freeze(long millis) {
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

  /** Throws again, once, whatever the process died of, unless it was killed. */
  boolean hasEnded() {
    Throwable thrown = bug;
    bug = null;
    if (thrown != null && !killed) {
      Throwables.throwIfUnchecked(thrown);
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
