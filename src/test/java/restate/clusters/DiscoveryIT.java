package restate.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Ports;
import restate.testing.SharedHive;
import restate.testing.TestPipeline;

/** Finding the server through a real ZooKeeper. */
@Tag("clusters")
class DiscoveryIT {
  @Test
  void serverIsFoundThoughAnotherIsDown() throws Exception {
    File data = SharedHive.newFolder("zookeeper-").toFile();
    ServerCnxnFactory server =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 60);
    server.startup(new ZooKeeperServer(data, data, 2_000));
    String address = "127.0.0.1:" + server.getLocalPort();
    String hive = SharedHive.url().replaceFirst(".*?//(.*?)/.*", "$1");
    try (ZooKeeper client = new ZooKeeper(address, 30_000, event -> {})) {
      client.create(
          "/hiveserver2", new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT);
      for (String one : List.of(hive, "127.0.0.1:" + Ports.free())) {
        client.create(
            "/hiveserver2/serverUri=" + one,
            one.getBytes(UTF_8),
            ZooDefs.Ids.OPEN_ACL_UNSAFE,
            CreateMode.EPHEMERAL);
      }
      String url = SharedHive.url().replace(hive, address) + ";serviceDiscoveryMode=zooKeeper";
      Servers.loadAndReprocess(TestPipeline.on(url));
      TestPipeline.on(url + "HA").start("query", "SELECT 1").end().exits(2).says("zooKeeperHA");
    } finally {
      server.shutdown();
    }
  }
}
