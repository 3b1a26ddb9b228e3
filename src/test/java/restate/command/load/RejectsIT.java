package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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

  private final TestPipeline site = TestPipeline.create();
  private final List<Event> good = Event.of(0, 9, 1);

  @Test
  void rejectsFollowThePeriodThroughStragglersReprocessAndRollback() {
    site.land(P + "-1.txt", Event.tsv(good) + BAD);
    site.run("load", "--max-rejects", "9.9%")
        .exits(3)
        .says("1 bad row of 10", "restate rejects --process-time " + P);
    assertThat(site.ok("rejects").json().findValuesAsText("refused")).containsExactly("true");

    assertThat(site.ok("load", "--max-rejects", "10%").each("periods", "rejected"))
        .containsExactly("1");
    site.land(P + "-2.txt", "");
    site.ok("load");
    JsonNode listed = site.ok("rejects").json();
    assertThat(listed.findValuesAsText("refused")).containsExactly("false");
    assertThat(listed.at("/0/raw").asText()).isEqualTo(BAD);
    assertThat(site.query("SELECT * FROM $T_rejects").get(0))
        .isEqualTo(((ObjectNode) listed.get(0)).without("refused"));

    site.land(0, good);
    site.ok("reprocess", "--process-time", P);
    assertThat(site.query("SELECT * FROM $T_rejects")).isEmpty();
    assertThat(site.ok("rejects").json()).isEmpty();

    Crash.at(site, Progress.Step.COUNT, 1, "rollback", "--process-time", P);
    site.ok("load");
    assertThat(site.query("SELECT * FROM $T_rejects")).hasSize(1);
    site.expect(Map.of(0, good));
    site.ok("verify", "--deep");

    TestFiles.delete(site.path("state/rejects"));
    assertThat(site.json("verify").exits(6).each("differences", "check"))
        .containsExactly("records");
  }

  @Test
  void onlyASampleOfAWhollyBadFileIsKept() {
    site.land(P + "-1.txt", "bad\n".repeat(5_000));
    site.land(P + "-2.txt", "bad\n".repeat(1_500) + Event.tsv(good));
    site.run("load").exits(3).says("At least 1,001 bad rows");
    assertThat(site.ok("rejects").json()).hasSize(1_000);

    assertThat(site.ok("load", "--max-rejects", "100%").each("periods", "rejected"))
        .containsExactly("6500");

    assertThat(site.ok("rejects").json()).hasSize(2_500);
  }

  @Test
  void truncatedFileRefusesItsPeriodWhateverTheLimit() {
    byte[] whole = SampleFiles.compressed("gzip", Event.tsv(good));
    TestFiles.write(
        site.path("landing/" + P + "-1.txt.gz"), Arrays.copyOf(whole, whole.length - 4));

    site.run("load", "--max-rejects", "100%")
        .exits(3)
        .says(P + "-1.txt.gz: its gzip data is truncated or corrupt");
  }

  @Test
  void anothersTableOfThatNameIsLeftAlone() {
    site.query("CREATE TABLE $T_rejects (x int)");
    site.land(P + "-1.txt", Event.tsv(good) + BAD);

    assertThat(site.ok("load", "--max-rejects", "1").texts("warnings"))
        .singleElement()
        .asString()
        .contains("another's table");

    assertThat(site.query("SELECT * FROM $T_rejects")).isEmpty();
  }

  @Test
  void rejectsThatWereAcceptedDoNotCountAgainstAStraggler() {
    TestPipeline own =
        TestPipeline.create()
            .configure(TestPipeline.COLUMNS + "route: direct\nsource: {max-rejects: 10}");
    own.land(P + "-1.txt", Event.tsv(Event.of(0, 3, 1)) + "old\n".repeat(8));
    own.ok("load");
    own.land(P + "-2.txt", Event.tsv(Event.of(0, 2, 1)) + "new\n".repeat(5));
    assertThat(own.ok("load").each("periods", "rejected")).containsExactly("13");

    own.land(P + "-3.txt", Event.tsv(Event.of(0, 1, 1)) + "newer\n".repeat(11));
    assertThat(own.run("load").exits(3).says("11 new bad rows").err()).doesNotContain(P + "-1.txt");
  }
}
