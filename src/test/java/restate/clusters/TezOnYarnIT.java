package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.local.LocalHive;
import restate.local.ServerProcess;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.TestPipeline;

/** HiveServer2 as hive, with its tasks in the containers of a MiniTezCluster. */
@Tag("yarn")
class TezOnYarnIT {
  private static Hdfs hdfs;
  private static Yarn yarn;
  private static LocalHive hive;

  private final TestPipeline pipeline = TestPipeline.on(hive.start().url().text()).as("etl");
  private final RemoteSite site = RemoteSite.in(hdfs.superuser, pipeline);

  @BeforeAll
  static void start() {
    hdfs = new Hdfs(Map.of());
    yarn = new Yarn(hdfs);
    String java = ChildProcess.QUICK_START + String.join(" ", ServerProcess.OPENS);
    hive =
        Servers.hive4(
            hdfs.hiveSettings()
                + Joiner.on('\n')
                    .withKeyValueSeparator('=')
                    .join(
                        Maps.filterKeys(
                            yarn.settings, key -> key.startsWith("yarn.resourcemanager")))
                + """

        tez.local.mode=false
        tez.local.mode.without.network=false
        tez.am.tez-ui.webservice.enable=false
        tez.am.am-rm.heartbeat.interval-ms.max=200
        tez.use.cluster.hadoop-libs=true
        tez.cluster.additional.classpath.prefix=INSTALL/local-hive/restate-local-hive.jar
        tez.am.launch.cmd-opts=JAVA
        tez.task.launch.cmd-opts=JAVA
        hive.tez.java.opts=JAVA
        hive.tez.container.size=2048
        ipc.client.connect.max.retries=10
        """
                    .replace("INSTALL", System.getProperty("restate.install"))
                    .replace("JAVA", java),
            "-DHADOOP_USER_NAME=hive");
  }

  @AfterAll
  static void stop() {
    hive.stop();
    yarn.close();
    hdfs.close();
  }

  @BeforeEach
  void layOut() {
    hdfs.folder(site.path("").toUri().getPath(), "etl", "755");
    hdfs.folder(site.path("landing").toUri().getPath(), "etl", "755");
  }

  @Test
  void loadsReprocessesAndRollsBack() {
    int before = yarn.applications("HIVE").size();
    site.configure("route: staged").loadReprocessAndRollBack();
    assertThat(yarn.applications("HIVE")).hasSizeGreaterThan(before);
  }

  @Test
  void stagingThatOnlyTheServerSeesIsRefusedBeforeTheDrop() throws IOException {
    List<Event> events = site.land(0, Event.of(0, 6, 1, 2));
    pipeline.ok("load");
    site.land(0, Event.of(0, 4, 3));
    // This path is one folder for restate and the server, and no folder for a container.
    Files.createSymbolicLink(
        hive.home().resolve("edge-disk"), Files.createDirectories(pipeline.path("edge-disk")));
    site.configure("staging: /proc/self/cwd/edge-disk");

    assertThat(
            pipeline
                .start("reprocess", "--process-time", "2017011200", "--json")
                .end()
                .exits(4)
                .says("every machine of the cluster")
                .errorCode())
        .isEqualTo("staging-not-visible");
    assertThat(pipeline.ok("status").texts("unfinished")).isEmpty();
    pipeline.expect(Map.of(0, events));
  }
}
