package restate.extension.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import restate.testing.DecodedFiles;
import restate.testing.TestPipeline;

/** A mirror that drops records keeps them nowhere. */
class SubsetIT {
  private static final String COLUMNS =
      "columns: {id: string, event_time: timestamp, region: string, line: {type: int, from: $line}}\n";
  private static final String DROP = "source: {drop: {field: region, equals: europe}}";
  private static final String PERIOD = "2017011200";

  private final TestPipeline east = TestPipeline.inMemory().configure(COLUMNS);
  private final TestPipeline west = TestPipeline.inMemory();

  @BeforeEach
  void loadThePrimary() {
    east.land(
        PERIOD + "-1.json",
        record("hush-anna", "europe")
            + record("kept-bo", "asia")
            + "\n"
            + record("gone-cy", "asia"));
    east.land(
        PERIOD + "-2.json",
        "[" + record("hush-dan", "europe") + "," + record("kept-eve", "asia") + "]");
    east.ok("load");
  }

  @Test
  void droppedRecordsNeverArriveAndErasureAndPromotionStillWork() {
    assertThat(follow(DROP).ok("load").each("periods", "dropped")).containsExactly("2");
    assertThat(DecodedFiles.with("hush", west.path("state"))).isEmpty();
    assertThat(rows(west, "")).isEqualTo(rows(east, "WHERE region = 'asia'"));

    east.ok("erase", "--column", "id", "--value", "gone-cy", "hush-anna", "--reason", "test");
    west.ok("load");
    assertThat(DecodedFiles.with("gone-cy", west.path("state"))).isEmpty();
    assertThat(rows(west, "")).isEqualTo(rows(east, "WHERE region = 'asia'"));
    west.ok("verify", "--deep");

    west.ok("mirror", "promote");
    west.configure(COLUMNS).land("_notes", "");
    west.run("load").exits(2).says("reads files otherwise", "--force");
    west.run("reprocess", "--stale").exits(3).says("source.drop left out", "--from DIR");
    west.ok("reprocess", "--process-time", PERIOD, "--from", east.path("landing").toString());
    assertThat(rows(west, "")).isEqualTo(rows(east, ""));
    assertThat(DecodedFiles.with("hush-anna", west.path("state"))).isEmpty();
    west.ok("verify", "--deep");
  }

  @Test
  void ruleForAComputedColumnMustBeInSql() {
    east.configure(COLUMNS.replace("$line}", "$line}, zone: {type: string, sql: upper(region)}"));
    east.ok("reprocess", "--stale");

    follow("source: {drop: {field: zone, equals: EUROPE}}")
        .run("load")
        .exits(2)
        .says("zone is computed");
  }

  @Test
  void newRuleCleansEveryVersionAndTakingItOutBringsTheRecordsBack() {
    follow("").ok("load");
    east.land(
        PERIOD + "-1.json",
        record("hush-fay", "europe") + "\n" + record("kept-gus", "asia") + "\n");
    east.ok("reprocess", "--process-time", PERIOD);
    west.ok("load");

    follow(DROP).ok("load");
    assertThat(DecodedFiles.with("hush", west.path("state"))).isEmpty();
    west.ok("verify", "--deep");
    assertThat(west.ok("load").each("periods", "outcome")).isEqualTo(List.of());

    follow("").ok("load");
    assertThat(rows(west, "")).isEqualTo(rows(east, ""));
    west.ok("verify", "--deep");
  }

  private TestPipeline follow(String yaml) {
    return west.configure("mirror: {of: " + east.path("state") + "}\n" + yaml);
  }

  private static String rows(TestPipeline site, String where) {
    return site.query("SELECT id, line FROM $T " + where + " ORDER BY id").toString();
  }

  private static String record(String id, String region) {
    return "{\"id\":\""
        + id
        + "\",\"event_time\":\"2017-01-11T23:00:00Z\",\"region\":\""
        + region
        + "\"}";
  }
}
