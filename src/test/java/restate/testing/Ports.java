package restate.testing;

import java.net.InetAddress;
import java.net.ServerSocket;

/** Finds ports for servers on loopback. */
public final class Ports {
  private Ports() {}

  public static int free() {
    return TestFiles.unchecked(
        () -> {
          try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
          }
        });
  }
}
