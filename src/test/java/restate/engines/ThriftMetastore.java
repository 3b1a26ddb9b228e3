package restate.engines;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import restate.local.LocalHive;
import restate.local.ServerProcess;
import restate.testing.ChildProcess;
import restate.testing.Ports;

/** Serves the metastore of a local Hive, which must be stopped, to other engines on loopback. */
final class ThriftMetastore implements AutoCloseable {
  private final int port = Ports.free();
  private final ChildProcess server;

  ThriftMetastore(LocalHive hive) {
    List<String> arguments = new ArrayList<>(ServerProcess.OPENS);
    arguments.addAll(
        List.of(
            "-Dmetastore.thrift.bind.host=127.0.0.1",
            "-cp",
            "conf:" + System.getProperty("restate.install") + "/local-hive/restate-local-hive.jar",
            "org.apache.hadoop.hive.metastore.HiveMetaStore",
            "-p",
            Integer.toString(port)));
    server = Jvm.start(hive.home(), arguments);
    server.await("the metastore listens", this::isListening);
  }

  String uri() {
    return "thrift://127.0.0.1:" + port;
  }

  @Override
  public void close() {
    server.close();
  }

  private boolean isListening() {
    try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return probe.isConnected();
    } catch (IOException notYet) {
      return false;
    }
  }
}
