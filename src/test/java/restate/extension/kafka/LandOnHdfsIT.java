package restate.extension.kafka;

import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.clusters.Hdfs;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;

@Tag("clusters")
class LandOnHdfsIT extends KafkaPipeline {
  @Test
  void recordsLandOnceWithLandingAndStateOnHdfs() {
    useHive();
    try (Hdfs hdfs = new Hdfs(Map.of())) {
      String root = hdfs.superuser.getUri() + "/" + topic;
      configure("", "landing: " + root + "/landing\nstate: " + root + "/state");
      send(producer, 0, 0, Event.of(0, 5, 1));
      send(producer, 1, 1, Event.of(1, 4, 1, 2));
      Crash.at(pipeline, Progress.Step.COMMIT, 1, "land");
      pipeline.ok("land");
      send(producer, 2, 1, Event.of(1, 3, 3));
      pipeline.ok("land");
      pipeline.ok("load");
      pipeline.expect(table);
    }
  }
}
