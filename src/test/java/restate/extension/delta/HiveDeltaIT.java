package restate.extension.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.storage.Checksum;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** What only Hive can show of the copy. */
class HiveDeltaIT {
  private static final String DELTA = TestPipeline.COLUMNS + "delta: {location: lake}\n";

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void columnWithTheNameOfAKeyOfTheCopyIsRefusedBeforeAnyRowIsLoaded() {
    pipeline.land(0, Event.of(0, 2, 1));
    pipeline.configure(
        DELTA.replace("play_time_ms", "event_hour")
            + "partition-by: [{name: dt, time: yyyy-MM-dd}]\n");

    pipeline.run("load").exits(2).says("its column event_hour has the name of one of the copy's");

    assertThat(pipeline.ok("status").json().get("rows").asInt()).isZero();
  }

  @Test
  @Tag("slow")
  void copyHasItsOwnKeysAndClearsWhatAnEarlierReleaseLeft() {
    String table = "layout: files\npartition-by: [{name: dt, time: yyyy-MM-dd}, event_type]\n";
    pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.configure(TestPipeline.COLUMNS + table).ok("load");
    String ledger =
        pipeline.query("SHOW TBLPROPERTIES $T('restate.ledger')").findValue("prpt_value").asText();
    String leftover =
        "restate_delta_" + Checksum.of(ledger.replaceFirst(" .*", "")).substring(0, 12) + "_0";
    pipeline.query("CREATE EXTERNAL TABLE " + leftover + " (a int)");
    TestFiles.write(pipeline.path("lake/_restate_staging/0/restate_part=1/000000_0"), "rows");

    pipeline.configure(DELTA + table).ok("delta", "sync");

    DeltaLog log = DeltaLogs.open(pipeline);
    assertThat(log.keys()).isEqualTo(PartitionKeys.of(Grain.HOUR));
    assertThat(log.schema().orElseThrow().fieldNames()).contains("event_type").doesNotContain("dt");
    assertThat(log.files()).extracting(DeltaFile::rows).containsExactly(3L, 3L);
    assertThat(pipeline.query("SHOW TBLPROPERTIES $T('restate.delta.version')").toString())
        .contains("\"0\"");
    assertThat(pipeline.query("SHOW TABLES LIKE '" + leftover + "'")).isEmpty();
    assertThat(pipeline.path("lake/_restate_staging")).doesNotExist();
    pipeline.ok("verify", "--deep");
    try (ChildProcess child =
        pipeline.with("RESTATE_OPTS", "-Xlog:class+load:stderr").start("load")) {
      assertThat(child.end().exits(0).err())
          .contains("restate.extension.delta.DeltaFollower")
          .doesNotContain("io.delta", "org.apache.kafka");
    }
    pipeline.configure(
        TestPipeline.COLUMNS
            + table
            + "delta: {location: "
            + pipeline.dataFiles().get(0).getParent()
            + "}");
    pipeline
        .run("delta", "sync", "--take-over")
        .exits(2)
        .says("the table's readers could read its files");
  }

  @Test
  @Tag("slow")
  void transactionalTableIsCopiedThroughTheServer() {
    pipeline.land(0, Event.of(0, 6, 1, 9));
    pipeline.configure(DELTA + "layout: acid\nretention: {table: 3h}").ok("load");
    pipeline.ok("expire");

    assertThat(DeltaLogs.rows(pipeline)).isEqualTo(3);
    pipeline.ok("verify", "--deep");
    pipeline.query("UPDATE $T SET play_time_ms = 1");
    assertThat(pipeline.json("verify", "--deep").exits(6).each("differences", "check"))
        .contains("delta");
  }

  @Test
  @Tag("slow")
  void hoursThatComeMixedGetOneFileEachThoughFewMayBeOpen() {
    pipeline.land(0, Event.of(0, 3_000, IntStream.range(0, 300).toArray()));

    pipeline.configure(DELTA + "layout: files\npartition-by: [event_type]").ok("load");

    assertThat(DeltaLogs.open(pipeline).files()).hasSize(300).allMatch(file -> file.rows() == 10);
    pipeline.ok("verify", "--deep");
  }
}
