package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.TestPipeline;

/** {@code read-on: yarn} for an Iceberg table that is on another store than its staging. */
@Tag("yarn")
class IcebergOnYarnIT {
  @Test
  void tasksWriteFilesForAColumnAndABucket() {
    try (Hdfs hdfs = new Hdfs(Map.of());
        Yarn yarn = new Yarn(hdfs)) {
      TestPipeline pipeline = TestPipeline.onIceberg().as("etl");
      RemoteSite site = RemoteSite.in(hdfs.superuser, pipeline);
      hdfs.folder(site.path("").toUri().getPath(), "etl", "755");
      site.configure(
          yarn.configuration("mapreduce.input.fileinputformat.split.maxsize: 100000")
              + "partition-by: [event_type]\n"
              + "source: {drop: [{sql: \"md5(device_id) = '' OR play_time_ms * 1.5 < -1\"}]}");
      site.land(0, Event.of(0, 3, 1));
      pipeline.ok("load", "--read-on", "client");
      try (IcebergSite catalog = pipeline.iceberg()) {
        catalog
            .table(pipeline.table())
            .updateSpec()
            .addField(Expressions.bucket("device_id", 3))
            .commit();
      }

      List<Event> fixed = site.land(0, Event.of(0, 3_000, 1, 2));
      pipeline.ok(RemoteSite.REPROCESS);

      pipeline.expect(Map.of(0, fixed));
      pipeline.ok("verify", "--deep");
      assertThat(pipeline.partitions())
          .allMatch(name -> name.matches(".*/event_type=.*/device_id_bucket_3=[012]"));
      assertThat(yarn.applications(pipeline.table())).isNotEmpty();
      assertThat(site.files("state/staging")).hasSize(1);
    }
  }
}
