package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.local.LocalHive;
import restate.testing.Event;
import restate.testing.TestPipeline;

/** An erasure on an HDFS that has a trash. */
@Tag("clusters")
class TrashIT {
  @Test
  void erasedValueLeavesTheTrashToo() {
    try (Hdfs hdfs =
        new Hdfs(Map.of("dfs.permissions.enabled", "false", "fs.trash.interval", "60"))) {
      LocalHive hive = Servers.hive4(hdfs.hiveSettings(), "");
      try {
        RemoteSite site = RemoteSite.in(hdfs.superuser, TestPipeline.on(hive.start().url().text()));
        Map<Integer, List<Event>> table =
            site.configure("source: {archive: move}\ndelta: {location: " + site.path("lake") + "}")
                .loadReprocessAndRollBack();
        JsonNode remains = site.eraseOneDevice(table).json().at("/erasure/remains");

        assertThat(
                site.filesWith(
                    RemoteSite.someDevice(table), new Path(hdfs.superuser.getUri() + "/")))
            .isEmpty();
        assertThat(remains).isEmpty();
      } finally {
        hive.stop();
      }
    }
  }
}
