package restate.platform;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Clock;
import java.time.Duration;
import java.util.UUID;
import restate.error.Pause;

/** The platform that uses real time, real threads and real randomness. */
record SystemPlatform(Clock clock) implements Platform {
  private static final Duration STOP_LIMIT = Duration.ofSeconds(20);
  private static final int PERIODS_PER_BATCH = 48;

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void sleep(Duration length) {
    Pause.sleep(length);
  }

  @Override
  public Runnable repeat(Duration interval, Runnable task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                while (true) {
                  Thread.sleep(interval.toMillis());
                  task.run();
                }
              } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
              }
            },
            "repeat");
    thread.setDaemon(true);
    thread.start();
    return () -> {
      thread.interrupt();
      Uninterruptibles.joinUninterruptibly(thread, STOP_LIMIT);
    };
  }

  @Override
  public String randomId() {
    return UUID.randomUUID().toString().replace("-", "").substring(0, 16);
  }

  @Override
  public int periodsPerBatch() {
    return PERIODS_PER_BATCH;
  }
}
