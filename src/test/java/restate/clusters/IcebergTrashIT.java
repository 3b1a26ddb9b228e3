package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.Trash;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.TestPipeline;

/** An erasure from an Iceberg table on an HDFS that has a trash. */
@Tag("clusters")
class IcebergTrashIT {
  @Test
  void ownFilesLeaveTheTrashAndAnotherProgramsAreNamed() throws IOException {
    try (Hdfs hdfs =
        new Hdfs(Map.of("dfs.permissions.enabled", "false", "fs.trash.interval", "60"))) {
      FileSystem files = hdfs.superuser;
      TestPipeline pipeline =
          TestPipeline.onIceberg()
              .configure(
                  TestPipeline.COLUMNS + "location: " + files.getUri() + "/warehouse/events");
      String device = pipeline.land(0, Event.of(0, 4, 1)).get(0).device();
      pipeline.ok("load");
      Path own;
      try (OtherEngine engine = new OtherEngine(pipeline)) {
        own = new Path(IcebergSite.files(engine.table()).get(0).file().location());
        engine.compact();
      }
      Path foreign = new Path(own.getParent(), "copy.parquet");
      FileUtil.copy(files, own, files, foreign, false, files.getConf());
      Trash trash = new Trash(files, files.getConf());
      assertThat(trash.moveToTrash(own.getParent())).isTrue();

      pipeline
          .run("erase", "--column", "device_id", "--value", device, "--reason", "test")
          .exits(6)
          .says(".Trash", "copy.parquet");

      FileStatus[] left =
          files.listStatus(Path.mergePaths(trash.getCurrentTrashDir(own), own.getParent()));
      assertThat(left).extracting(file -> file.getPath().getName()).containsExactly("copy.parquet");
      files.delete(left[0].getPath(), false);
      pipeline.ok("erase", "--again", "--reason", "test");
    }
  }
}
