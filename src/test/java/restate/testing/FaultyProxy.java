package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A relay in front of a real server, which can go wrong when a statement passes through it. */
public final class FaultyProxy implements AutoCloseable {
  private static final Pattern SERVER = Pattern.compile("//([^:/]+):([0-9]+)");

  private final ServerSocket listener;
  private final String url;
  private final InetSocketAddress server;
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicReference<Trap> trap = new AtomicReference<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final AtomicInteger inserts = new AtomicInteger();
  private volatile boolean sprung;
  private volatile boolean answered;

  /** What happens. Either way the server's side stays open, as after a network fault. */
  public enum Fault {
    /** The statement reaches the server, and the client loses its connection. */
    CUT_AFTER,
    /** The statement is held back until it is released. */
    HOLD
  }

  private record Trap(Fault fault, String text) {}

  public FaultyProxy(String serverUrl) {
    Matcher address = SERVER.matcher(serverUrl);
    assertThat(address.find()).isTrue();
    server = new InetSocketAddress(address.group(1), Integer.parseInt(address.group(2)));
    listener = TestFiles.unchecked(() -> new ServerSocket(0, 8, InetAddress.getLoopbackAddress()));
    url = address.replaceFirst("//127.0.0.1:" + listener.getLocalPort());
    background(this::accept);
  }

  public String url() {
    return url;
  }

  /** Applies to the next request that has this text and is no EXPLAIN. */
  public void arm(Fault fault, String text) {
    trap.set(new Trap(fault, text));
  }

  public void awaitSprung() {
    TestFiles.await("the statement is sent", () -> sprung);
  }

  /** Delivers the held statement, and waits for the server's answer. */
  public void release() {
    released.complete(null);
    TestFiles.await("the server answers", () -> answered);
  }

  public int connections() {
    return sockets.size() / 2;
  }

  /** How many INSERT statements have passed. */
  public int inserts() {
    return inserts.get();
  }

  @Override
  public void close() throws IOException {
    released.complete(null);
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket upstream = new Socket(server.getAddress(), server.getPort());
      sockets.addAll(List.of(client, upstream));
      client.setTcpNoDelay(true);
      upstream.setTcpNoDelay(true);
      AtomicBoolean trapped = new AtomicBoolean();
      background(() -> requests(client, upstream, trapped));
      background(() -> answers(upstream, client, trapped));
    }
  }

  private Void requests(Socket client, Socket upstream, AtomicBoolean trapped) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int count; (count = client.getInputStream().read(buffer)) >= 0; ) {
      String text = new String(buffer, 0, count, StandardCharsets.ISO_8859_1);
      String statement = text.contains("EXPLAIN") ? "" : text;
      inserts.addAndGet(statement.contains("INSERT OVERWRITE") ? 1 : 0);
      Trap set = trap.get();
      if (set != null && statement.contains(set.text()) && trap.compareAndSet(set, null)) {
        trapped.set(true);
        sprung = true;
        if (set.fault() == Fault.HOLD) {
          released.join();
        } else {
          client.close();
        }
      }
      upstream.getOutputStream().write(buffer, 0, count);
    }
    if (!trapped.get()) {
      upstream.close();
    }
    return null;
  }

  private Void answers(Socket upstream, Socket client, AtomicBoolean trapped) throws IOException {
    byte[] buffer = new byte[1 << 16];
    for (int count; (count = upstream.getInputStream().read(buffer)) >= 0; ) {
      if (trapped.get()) {
        answered = true;
      }
      client.getOutputStream().write(buffer, 0, count);
    }
    client.close();
    return null;
  }

  /** The task ends with an exception when its socket closes, which is no news. */
  public static void background(Callable<Void> task) {
    Thread thread = new Thread(new FutureTask<>(task), "wire");
    thread.setDaemon(true);
    thread.start();
  }
}
