package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class RejectsIT {
  private static final String P = "2017011200";
  private static final String BAD = "d\tk\t${x}'\\\t1\t1";

  private final TestPipeline pipeline = TestPipeline.inMemory();
  private final List<Event> good = Event.of(0, 9, 1);

  @Test
  void rejectsFollowThePeriodThroughStragglersReprocessAndRollback() {
    pipeline.land(P + "-1.txt", Event.tsv(good) + BAD);
    pipeline
        .run("load", "--max-rejects", "9.9%")
        .exits(3)
        .says("1 bad row of 10", "restate rejects --process-time " + P);
    assertThat(pipeline.ok("rejects").json().findValuesAsText("refused")).containsExactly("true");

    assertThat(pipeline.ok("load", "--max-rejects", "10%").each("periods", "rejected"))
        .containsExactly("1");
    pipeline.land(P + "-2.txt", "");
    pipeline.ok("load");
    JsonNode listed = pipeline.ok("rejects").json();
    assertThat(listed.findValuesAsText("refused")).containsExactly("false");
    assertThat(listed.at("/0/raw").asText()).isEqualTo(BAD);
    assertThat(pipeline.query("SELECT * FROM $T_rejects").get(0))
        .isEqualTo(((ObjectNode) listed.get(0)).without("refused"));

    pipeline.land(0, good);
    pipeline.ok("reprocess", "--process-time", P, "--force", "--reason", "its last line was bad");
    assertThat(pipeline.query("SELECT * FROM $T_rejects")).isEmpty();
    assertThat(pipeline.ok("rejects").json()).isEmpty();

    Crash.at(pipeline, Progress.Step.COUNT, 1, "rollback", "--process-time", P);
    pipeline.ok("load");
    assertThat(pipeline.query("SELECT * FROM $T_rejects")).hasSize(1);
    pipeline.expect(Map.of(0, good));
    pipeline.ok("verify", "--deep");

    TestFiles.delete(pipeline.path("state/rejects"));
    assertThat(pipeline.json("verify").exits(6).each("differences", "check"))
        .containsExactly("records");
  }

  @Test
  void onlyASampleOfAWhollyBadFileIsKept() {
    pipeline.land(P + "-1.txt", "bad\n".repeat(5_000));
    pipeline.land(P + "-2.txt", "bad\n".repeat(1_500) + Event.tsv(good));
    pipeline.run("load").exits(3).says("At least 1,001 bad rows");
    assertThat(pipeline.ok("rejects").json()).hasSize(1_000);

    assertThat(pipeline.ok("load", "--max-rejects", "100%").each("periods", "rejected"))
        .containsExactly("6500");

    assertThat(pipeline.ok("rejects").json()).hasSize(2_500);
  }

  @Test
  void truncatedFileRefusesItsPeriodWhateverTheLimit() {
    byte[] whole = SampleFiles.compressed("gzip", Event.tsv(good));
    TestFiles.write(
        pipeline.path("landing/" + P + "-1.txt.gz"), Arrays.copyOf(whole, whole.length - 4));

    pipeline
        .run("load", "--max-rejects", "100%")
        .exits(3)
        .says(P + "-1.txt.gz: its gzip data is truncated or corrupt");
  }

  @Test
  void eachStepAfterAnUnreadableFileLeadsToTheNext() {
    String bad = "eu/" + P + "-2.txt.gz";
    pipeline.land(P + "-1.txt", Event.tsv(good));
    byte[] whole = SampleFiles.compressed("gzip", Event.tsv(Event.of(0, 2, 1)));
    TestFiles.write(pipeline.path("landing/" + bad), Arrays.copyOf(whole, whole.length - 4));

    pipeline.run("load").exits(3).says("without it: restate skip " + bad + " --reason TEXT");
    assertThat(pipeline.run("rejects").out()).contains("refused for another reason", bad);
    pipeline
        .run("skip", P + "-2.txt.gz", "--reason", "cut")
        .exits(2)
        .says("whole path below landing");
    pipeline.ok("skip", bad, "--reason", "cut");

    assertThat(pipeline.ok("load").each("periods", "outcome")).containsExactly("loaded");
    assertThat(pipeline.run("rejects").out()).isEqualToIgnoringNewLines("No rejects.");
  }

  @Tag("slow")
  @Test
  void takeOverMendsTheRejectsThatALostRunLeftBehind() {
    TestPipeline onHive = TestPipeline.create();
    onHive.configure(TestPipeline.COLUMNS + "source: {max-rejects: 1}");
    onHive.land(P + "-1.txt", Event.tsv(good) + BAD);
    onHive.land(1, Event.of(1, 2, 1));
    onHive.ok("load");
    onHive.backUpState();
    onHive.land(0, Event.both(good, Event.of(0, 1, 2)));
    onHive.land("2017011201-2.txt", Event.tsv(Event.of(1, 1, 2)) + "later");
    onHive.ok("reprocess", "--process-time", P + "..2017011201");
    // This is what a run leaves that ends between its change of the rows and that of the rejects.
    onHive.query(
        "ALTER TABLE $T_rejects PARTITION (process_time = '2017011201') RENAME TO PARTITION (process_time = '"
            + P
            + "')");
    onHive.restoreState();

    onHive.ok("adopt", "--take-over");

    JsonNode rejects = onHive.query("SELECT * FROM $T_rejects");
    assertThat(rejects.findValuesAsText("process_time")).containsExactly("2017011201");
    assertThat(rejects.findValuesAsText("raw")).containsExactly("later");
    onHive.ok("verify", "--deep");
  }

  @Test
  void anothersTableOfThatNameIsLeftAlone() {
    TestPipeline onHive = TestPipeline.create();
    onHive.query("CREATE TABLE $T_rejects (x int)");
    onHive.land(P + "-1.txt", Event.tsv(good) + BAD);

    assertThat(onHive.ok("load", "--max-rejects", "1").texts("warnings"))
        .singleElement()
        .asString()
        .contains("another's table");

    assertThat(onHive.query("SELECT * FROM $T_rejects")).isEmpty();
  }

  @Test
  void rejectsThatWereAcceptedDoNotCountAgainstAStraggler() {
    TestPipeline own =
        TestPipeline.inMemory().configure(TestPipeline.COLUMNS + "source: {max-rejects: 10}");
    own.land(P + "-1.txt", Event.tsv(Event.of(0, 3, 1)) + "old\n".repeat(8));
    own.ok("load");
    own.land(P + "-2.txt", Event.tsv(Event.of(0, 2, 1)) + "new\n".repeat(5));
    assertThat(own.ok("load").each("periods", "rejected")).containsExactly("13");

    own.land(P + "-3.txt", Event.tsv(Event.of(0, 1, 1)) + "newer\n".repeat(11));
    assertThat(own.run("load").exits(3).says("11 new bad rows").err()).doesNotContain(P + "-1.txt");
  }
}
