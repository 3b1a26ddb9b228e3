package restate.table.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.table.iceberg.catalog.StorageFileIO;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.TestPipeline;

/** A catalog on a local disk must find all of its table's files after a power cut. */
class IcebergDurabilityIT {
  @Test
  void everyFileAndFolderOfACommitIsSynced(@TempDir Path scratch) throws IOException {
    TestPipeline pipeline = TestPipeline.onIceberg();
    pipeline.land(0, Event.of(0, 6, 1, 2));
    Path events = scratch.resolve("syncs.jfr");
    try (Recording recording = new Recording()) {
      recording.enable("jdk.FileForce").withoutThreshold().withoutStackTrace();
      recording.start();
      pipeline.ok("load");
      recording.dump(events);
    }

    List<Path> synced =
        RecordingFile.readAllEvents(events).stream()
            .flatMap(event -> Stream.ofNullable(event.getString("path")))
            .map(Path::of)
            .toList();
    try (IcebergSite site = pipeline.iceberg()) {
      Table table = site.table(pipeline.table());
      Path folder = StorageFileIO.open(table, table.location()).onDisk().orElseThrow();
      try (Stream<Path> all = Files.walk(folder)) {
        assertThat(all).hasSizeGreaterThan(10).isSubsetOf(synced);
      }
      assertThat(synced).contains(folder.getParent());
    }
  }
}
