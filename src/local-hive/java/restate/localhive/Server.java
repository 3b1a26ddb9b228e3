package restate.localhive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.server.HiveServer2;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts HiveServer2, announces it in {@code server.properties}, and stops it when it is idle.
 *
 * <p>It holds a lock on {@code server.lock} for as long as it lives. That lock, and not a process
 * id, tells clients that it is running.
 */
public final class Server {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);
  private static final Duration LISTEN_LIMIT = Duration.ofSeconds(60);

  /** How many times a compaction may restart the idle timer. It is limited, as one may be stuck. */
  private static final int MOST_EXTENSIONS = 12;

  private final Path home;
  private final Path announcement;

  private Server(Path home) {
    this.home = home;
    this.announcement = home.resolve("server.properties");
  }

  /** Takes the server's folder as its one argument. */
  public static void main(String[] args) throws IOException {
    Path home = Path.of(args[0]);
    int status = 0;
    try (FileChannel channel =
            FileChannel.open(
                home.resolve("server.lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        FileLock held = channel.lock()) {
      try {
        channel.truncate(0).write(UTF_8.encode(ProcessHandle.current().pid() + "\n"));
        new Server(home).serve();
      } catch (Exception | LinkageError e) {
        LOG.error("The server failed", e);
        Files.writeString(home.resolve("failure"), String.valueOf(Throwables.getRootCause(e)));
        status = 1;
      }
      // Exit while holding the lock, so that the next server cannot find Derby still open.
      System.exit(status);
    }
  }

  private void serve() throws Exception {
    int port = choosePort();
    HiveConf conf = ServerSettings.load(home, port);
    Metastore.prepare(home);
    Leftovers.sweep(home);

    HiveServer2 server = new HiveServer2();
    server.init(conf);
    // Do this before the compaction worker starts, or its first transaction could be aborted too.
    Transactions.abortAll(conf);
    Compactor.requeue(conf);
    server.start();
    awaitListening(port);
    Transactions.startHousekeeping(conf);
    OrphanedLocks.watch(conf, server.getCliService().getSessionManager().getOperationManager());
    Compactor.startCleaner(conf);
    announce(port);
    long idleSeconds = conf.getTimeDuration("restate.idle", 600, TimeUnit.SECONDS);
    awaitIdle(server, idleSeconds);
    for (int more = 0;
        more < MOST_EXTENSIONS && Files.exists(announcement) && Compactor.isBusy(conf);
        more++) {
      awaitIdle(server, idleSeconds);
    }
    Files.deleteIfExists(announcement);
  }

  /** Reuses the last port if it is free, so that the URL stays the same after a restart. */
  private int choosePort() throws IOException {
    Path remembered = home.resolve("port");
    int port;
    try {
      port = bindable(Integer.parseInt(Files.readString(remembered).strip()));
    } catch (IOException | IllegalArgumentException unusable) {
      port = bindable(0);
    }
    Files.writeString(remembered, port + "\n");
    return port;
  }

  private static int bindable(int port) throws IOException {
    try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  private static void awaitListening(int port) throws IOException, InterruptedException {
    long deadline = System.nanoTime() + LISTEN_LIMIT.toNanos();
    while (true) {
      try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
        return;
      } catch (IOException e) {
        if (System.nanoTime() > deadline) {
          throw e;
        }
        Thread.sleep(50);
      }
    }
  }

  private void announce(int port) throws IOException {
    Path draft = home.resolve("server.properties.tmp");
    Files.writeString(draft, "pid=" + ProcessHandle.current().pid() + "\nport=" + port + "\n");
    Files.move(draft, announcement, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Returns once nobody has been connected for the limit, or the folder has been removed. */
  private void awaitIdle(HiveServer2 server, long limitSeconds) throws InterruptedException {
    long idleSeconds = 0;
    while (idleSeconds < limitSeconds && Files.exists(announcement)) {
      Thread.sleep(1000);
      boolean used = PasswordCheck.loggedInSinceLastAsked() || server.getOpenSessionsCount() > 0;
      idleSeconds = used ? 0 : idleSeconds + 1;
    }
  }
}
