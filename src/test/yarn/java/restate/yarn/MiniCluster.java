package restate.yarn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.tez.test.MiniTezCluster;

/** Runs a MiniTezCluster, which is a MiniYARNCluster with a shuffle service, until it is killed. */
public final class MiniCluster {
  private MiniCluster() {}

  /** Reads {@code cluster-site.xml}, and writes the addresses to {@code addresses} when ready. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Configuration settings = new Configuration();
    settings.addResource(Path.of("cluster-site.xml").toUri().toURL());
    MiniTezCluster cluster = new MiniTezCluster("yarn", 1, 1, 1);
    cluster.init(settings);
    cluster.start();
    List<String> addresses =
        Stream.of("yarn.resourcemanager.address", "yarn.resourcemanager.scheduler.address")
            .map(key -> key + "=" + cluster.getConfig().get(key))
            .toList();
    Files.move(Files.write(Path.of("addresses.tmp"), addresses), Path.of("addresses"));
    Thread.currentThread().join();
  }
}
