package restate.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.clusters.Hdfs;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.ReleasedState;
import restate.testing.TestPipeline;

/** State folders and warehouses of release 0.2.0 go on as they are, with no take-over. */
class SecondReleaseIT {
  private static final String P0 = Event.period(0);
  private static final String P1 = Event.period(1);

  /** Its periods had a duplicate, a reject, a correction and an erasure. */
  @Test
  void directTableKeepsItsRowsVersionsAndErasure() {
    TestPipeline pipeline = ReleasedState.ofSecondRelease("direct", TestPipeline.create());
    ReleasedState.attachWarehouse("direct", pipeline);
    expectFrozenRows(pipeline);

    List<Event> late = Event.of(0, 2, 3);
    pipeline.land(P0 + "-2.txt", Event.tsv(late) + "forget-me\tk\t2017-01-11T23:00:00Z\t8\t8\n");
    pipeline.ok("load");
    pipeline.ok("rollback", "--process-time", P1);

    pipeline.expect(Map.of(0, Event.both(Event.of(0, 4, 1, 2), late), 1, Event.of(1, 3, 1)));
    assertThat(pipeline.dataFiles()).hasSameSizeAs(pipeline.partitions());
    assertThat(DecodedFiles.with("forget-me", pipeline.path("state"))).isEmpty();
  }

  /**
   * That route named files by HDFS's checksums. Its last load ended after the intent, and here it
   * had not yet moved its file out of landing.
   */
  @Test
  @Tag("slow")
  void archiveOfTheClusterRouteIsReadAndItsInterruptedLoadIsFinished() throws IOException {
    TestPipeline pipeline = ReleasedState.ofSecondRelease("cluster", TestPipeline.create());
    pipeline.run("load").exits(2).says("read-on: yarn");

    try (Hdfs hdfs = new Hdfs(Map.of("dfs.permissions.enabled", "false"))) {
      FileSystem store = hdfs.superuser;
      String root = store.getUri() + "/site";
      pipeline.configure(
          TestPipeline.COLUMNS + "landing: " + root + "/landing\nstate: " + root + "/state");
      ReleasedState.attachWarehouse("cluster", pipeline);
      store.copyFromLocalFile(new Path(pipeline.path("state").toUri()), new Path(root + "/state"));
      Path archived = store.listStatus(new Path(root + "/state/archive/" + P1))[0].getPath();
      store.mkdirs(new Path(root + "/landing"));
      store.rename(archived, new Path(root + "/landing/" + P1 + "-1.txt"));

      assertThat(pipeline.ok("load").each("periods", "recovered")).containsExactly("true");
      assertThat(store.listStatus(archived.getParent()))
          .extracting(FileStatus::getPath)
          .containsExactly(archived);
      assertThat(pipeline.ok("load").each("periods", "outcome")).isEmpty();
      pipeline.expect(Map.of(0, Event.of(0, 3, 1), 1, Event.of(1, 3, 1)));

      pipeline.ok("rollback", "--process-time", P0);
      pipeline.expect(Map.of(0, Event.of(0, 4, 1, 2), 1, Event.of(1, 3, 1)));
      pipeline.ok("verify", "--deep");
    }
  }

  private static void expectFrozenRows(TestPipeline pipeline) {
    assertThat(pipeline.query("SELECT * FROM $T").valueStream())
        .containsExactlyInAnyOrderElementsOf(ReleasedState.expected(pipeline, "rows"));
    pipeline.ok("verify", "--deep");
  }
}
