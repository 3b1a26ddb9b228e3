package restate.local;

import static java.util.stream.Collectors.joining;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.io.Reader;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.config.JdbcUrl;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.Durations;

/**
 * Starts, finds and stops the local HiveServer2 whose data is in one folder.
 *
 * <p>The server is running if {@code server.lock} is held. The operating system frees that lock
 * when the process dies, so a stale {@code server.properties} does no harm.
 */
public final class LocalHive {
  private static final Logger LOG = LoggerFactory.getLogger(LocalHive.class);
  private static final Duration START_LIMIT = Duration.ofMinutes(4);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(20);
  private static final int START_TRIES = 2;
  private static final long POLL_MILLIS = 100;

  /** File locks belong to the whole process, so its threads synchronize on this object first. */
  private static final Object TURN = new Object();

  private final Path home;

  public LocalHive(Path home) {
    this.home = home;
  }

  /** A server that is ready. The URL contains its password. */
  public record Running(long pid, int port, JdbcUrl url) {}

  private interface Control<T> {
    T run() throws IOException, InterruptedException;
  }

  public Path home() {
    return home;
  }

  /** Returns whether the server has ever run, and so may have tables. */
  public boolean exists() {
    return Files.isDirectory(home.resolve("metastore"));
  }

  public Optional<Running> find() {
    return Files.isDirectory(home) ? alone(this::awaitReady) : Optional.empty();
  }

  /** Finds the server or starts it. Concurrent commands get the same server. */
  public Running start() {
    return alone(
        () -> {
          Optional<Running> running = awaitReady();
          // Try twice, in case another process took the port just after the server chose it.
          for (int tried = 0; running.isEmpty() && tried < START_TRIES; tried++) {
            LOG.info("Starting the local Hive in {}", home);
            running = launch();
          }
          return running.orElseThrow(() -> failure("did not start", cause(), null));
        });
  }

  public void stop() {
    if (!Files.isDirectory(home)) {
      return;
    }
    alone(
        () -> {
          Optional<ProcessHandle> server = isAlive() ? process() : Optional.empty();
          server.ifPresent(ProcessHandle::destroy);
          if (!awaitEnd()) {
            server.ifPresent(ProcessHandle::destroyForcibly);
            if (!awaitEnd()) {
              throw new IOException("its process did not end");
            }
          }
          Files.deleteIfExists(announcement());
          return server.isPresent();
        });
  }

  private Optional<Running> launch() throws IOException, InterruptedException {
    Files.deleteIfExists(announcement());
    Files.deleteIfExists(home.resolve("failure"));
    Process server = ServerProcess.launch(home.toRealPath());
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (server.isAlive() && !Files.exists(announcement())) {
      if (System.nanoTime() > deadline) {
        server.destroyForcibly().waitFor();
        throw new IOException("it was not ready after " + Durations.format(START_LIMIT));
      }
      Thread.sleep(POLL_MILLIS);
    }
    if (server.isAlive() && !isMine(server)) {
      // A command that was killed had also started a server, and that server won the lock.
      server.destroyForcibly().waitFor();
    }
    return awaitReady();
  }

  private boolean isMine(Process server) throws IOException {
    return announced().filter(running -> running.pid() == server.pid()).isPresent();
  }

  /** Waits while a server is starting or stopping, and returns the server if it becomes ready. */
  private Optional<Running> awaitReady() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (isAlive()) {
      Optional<Running> running = announced();
      if (running.isPresent()) {
        return running;
      }
      if (System.nanoTime() > deadline) {
        throw new IOException("it is running but not ready; end it with: restate local stop");
      }
      Thread.sleep(POLL_MILLIS);
    }
    return Optional.empty();
  }

  private boolean awaitEnd() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + STOP_LIMIT.toNanos();
    while (isAlive() && System.nanoTime() < deadline) {
      Thread.sleep(POLL_MILLIS);
    }
    return !isAlive();
  }

  private Optional<Running> announced() throws IOException {
    Properties facts = new Properties();
    try (Reader reader = Files.newBufferedReader(announcement())) {
      facts.load(reader);
      int port = Integer.parseInt(facts.getProperty("port"));
      String password = Files.readString(home.resolve("password"));
      return Optional.of(
          new Running(
              Long.parseLong(facts.getProperty("pid")),
              port,
              new JdbcUrl(
                  "jdbc:hive2://127.0.0.1:"
                      + port
                      + "/default;user=restate;password="
                      + password)));
    } catch (NoSuchFileException | NumberFormatException notReady) {
      return Optional.empty();
    }
  }

  /** Returns the server's process, whose id it writes to the lock file before it is ready. */
  private Optional<ProcessHandle> process() throws IOException {
    return Optional.ofNullable(
            Longs.tryParse(Files.readString(home.resolve("server.lock")).strip()))
        .flatMap(ProcessHandle::of);
  }

  private boolean isAlive() throws IOException {
    try (FileChannel channel = openLock("server.lock");
        FileLock free = channel.tryLock()) {
      return free == null;
    }
  }

  private <T> T alone(Control<T> control) {
    synchronized (TURN) {
      try {
        Files.createDirectories(home);
        try (FileChannel channel = openLock("control.lock");
            FileLock turn = channel.lock()) {
          return control.run();
        }
      } catch (IOException e) {
        throw failure("failed", Failure.reason(e), e);
      } catch (InterruptedException e) {
        throw Failure.interrupted(e);
      }
    }
  }

  private FileChannel openLock(String name) throws IOException {
    return FileChannel.open(
        home.resolve(name), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
  }

  private Path announcement() {
    return home.resolve("server.properties");
  }

  /** Returns why the server failed: the reason that it gave, or else what the JVM printed. */
  private String cause() {
    for (String name : List.of("failure", "logs/console.log")) {
      try {
        String text = Files.readString(home.resolve(name)).strip();
        if (!text.isEmpty()) {
          return text.lines().limit(3).collect(joining(" "));
        }
      } catch (IOException e) {
        LOG.debug("Cannot read {}", name, e);
      }
    }
    return "its process ended";
  }

  private Failure failure(String what, String reason, @Nullable Throwable cause) {
    return new Failure(
        ErrorCode.LOCAL_HIVE_FAILED,
        "The local Hive "
            + what
            + ": "
            + reason
            + ".\nIts logs are in "
            + home.resolve("logs")
            + ".",
        cause);
  }
}
