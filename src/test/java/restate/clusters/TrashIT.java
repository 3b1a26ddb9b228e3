package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.local.LocalHive;
import restate.model.MaskKey;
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

  @Test
  void newMaskReachesTheTrashToo() {
    try (Hdfs hdfs =
        new Hdfs(Map.of("dfs.permissions.enabled", "false", "fs.trash.interval", "60"))) {
      LocalHive hive = Servers.hive4(hdfs.hiveSettings(), "");
      try {
        TestPipeline pipeline =
            TestPipeline.on(hive.start().url().text()).with(MaskKey.VARIABLE, "a key");
        RemoteSite site = RemoteSite.in(hdfs.superuser, pipeline);
        String device = site.land(0, Event.of(0, 4, 1)).get(0).device();
        Path homes = new Path(hdfs.superuser.getUri() + "/user");
        Supplier<Stream<String>> inTrash =
            () ->
                site.filesWith(device, homes).stream()
                    .map(String::valueOf)
                    .filter(file -> file.contains(".Trash"));
        pipeline.ok("load");

        site.configure(
            TestPipeline.COLUMNS.replace(
                "device_id: string", "device_id: {type: string, mask: hmac}"));
        pipeline.ok(RemoteSite.REPROCESS);
        assertThat(inTrash.get()).isNotEmpty();
        assertThat(pipeline.run("verify").exits(6).out()).contains("trash");

        pipeline.ok("reprocess", "--stale");
        assertThat(inTrash.get()).isEmpty();
        pipeline.ok("verify");
      } finally {
        hive.stop();
      }
    }
  }
}
