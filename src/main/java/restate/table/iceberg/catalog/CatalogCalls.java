package restate.table.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.Pause;
import restate.model.Durations;

/**
 * Makes calls to a catalog, each on a thread of its own. The caller can thus be interrupted or give
 * up, which a socket or a database driver would not allow.
 */
public final class CatalogCalls {
  /** How long a server may take to accept a connection. */
  static final Duration CONNECT_LIMIT = Duration.ofSeconds(10);

  /** How long a server may be silent, or a SQLite file locked. */
  static final Duration SILENCE_LIMIT = Duration.ofSeconds(45);

  private static final Duration CALL_LIMIT = Duration.ofMinutes(5);
  private static final Duration LAST_RETRY = Duration.ofMinutes(1);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
  private static final int TRIES = 5;
  private static final String THREAD_NAME = "catalog-call";

  /**
   * The catalogs that have just been given up on. A run's further steps, and the other tables of
   * this process, then fail at once.
   */
  private final Cache<Object, RuntimeException> outages =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofSeconds(30)).build();

  private volatile boolean cancelled;

  /** Returns true on the thread that makes a call. */
  static boolean isWithinOne() {
    return Thread.currentThread().getName().equals(THREAD_NAME);
  }

  /** Makes a call that is safe to repeat, and repeats it while the catalog cannot be reached. */
  <T> T repeatedly(Object catalog, Supplier<T> call) {
    RuntimeException outage = outages.getIfPresent(catalog);
    if (outage != null) {
      throw outage;
    }
    Stopwatch spent = Stopwatch.createStarted();
    for (int tries = 1; ; tries++) {
      try {
        return once(call);
      } catch (RuntimeException e) {
        if (CatalogFault.of(e) != CatalogFault.UNREACHABLE) {
          throw e;
        }
        if (tries == TRIES || spent.elapsed().compareTo(LAST_RETRY) > 0) {
          outages.put(catalog, e);
          throw e;
        }
        LoggerFactory.getLogger(CatalogCalls.class)
            .info("The catalog did not answer ({}). Trying again.", CatalogErrors.reason(e));
        Pause.sleep(FIRST_PAUSE.multipliedBy(1L << (tries - 1)));
      }
    }
  }

  /** Makes a call once. If the wait for it ends early, the call may still take effect. */
  @CanIgnoreReturnValue
  <T> T once(Supplier<T> call) {
    if (cancelled) {
      Thread.currentThread().interrupt();
    }
    Pause.checkInterrupted();
    FutureTask<T> task = new FutureTask<>(call::get);
    Thread thread = new Thread(task, THREAD_NAME);
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(CALL_LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    } catch (TimeoutException e) {
      throw new UncheckedIOException(
          new SocketTimeoutException("no answer in " + Durations.format(CALL_LIMIT)));
    } finally {
      task.cancel(true);
    }
  }

  /** Prevents any further call from starting. */
  void cancel() {
    cancelled = true;
  }
}
