package restate.clusters;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.testing.FaultyProxy;
import restate.testing.TestFiles;

/** A relay in front of an S3 server. It notes each request, and can spoil the replies. */
final class S3Relay implements AutoCloseable {
  private static final Pattern REQUEST =
      Pattern.compile("(GET|PUT|HEAD|POST|DELETE) /\\S*(?= HTTP/1.1)");

  private final ServerSocket listener;
  private final int serverPort;
  private final List<String> requests = Collections.synchronizedList(new ArrayList<>());
  private final Set<String> repliesToLose = ConcurrentHashMap.newKeySet();
  private volatile boolean hidesConflicts;

  S3Relay(int serverPort) {
    this.serverPort = serverPort;
    this.listener =
        TestFiles.unchecked(() -> new ServerSocket(0, 64, InetAddress.getLoopbackAddress()));
    FaultyProxy.background(this::accept);
  }

  int port() {
    return listener.getLocalPort();
  }

  /** Returns the method and the path of each request that is made during the work. */
  List<String> requestsDuring(Runnable work) {
    requests.clear();
    work.run();
    return List.copyOf(requests);
  }

  /** The next put of each key that ends like this takes effect, and its connection is then cut. */
  void loseRepliesTo(String... keyEndings) {
    repliesToLose.addAll(List.of(keyEndings));
  }

  Set<String> repliesNotYetLost() {
    return Set.copyOf(repliesToLose);
  }

  /** Makes a refused conditional put look accepted, as on a store that ignores the condition. */
  void hideConflicts(boolean hides) {
    hidesConflicts = hides;
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort);
      AtomicBoolean doomed = new AtomicBoolean();
      FaultyProxy.background(() -> pump(client, server, text -> onRequest(text, doomed)));
      FaultyProxy.background(() -> pump(server, client, text -> onReply(text, doomed)));
    }
  }

  private String onRequest(String text, AtomicBoolean doomed) {
    Matcher request = REQUEST.matcher(text);
    if (request.lookingAt()) {
      String line = request.group();
      requests.add(line);
      doomed.set(line.startsWith("PUT") && repliesToLose.removeIf(line::endsWith));
    }
    return text;
  }

  private String onReply(String text, AtomicBoolean doomed) {
    if (doomed.get() && !text.startsWith("HTTP/1.1 100")) {
      throw new IllegalStateException("The reply is lost.");
    }
    return hidesConflicts
        ? text.replace("HTTP/1.1 412 Precondition Failed", "HTTP/1.1 200 OK")
        : text;
  }

  private static Void pump(Socket from, Socket to, UnaryOperator<String> change)
      throws IOException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[1 << 16];
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        to.getOutputStream()
            .write(
                change
                    .apply(new String(buffer, 0, count, StandardCharsets.ISO_8859_1))
                    .getBytes(StandardCharsets.ISO_8859_1));
      }
    }
    return null;
  }
}
