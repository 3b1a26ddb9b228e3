package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.model.MaskKey;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Masks and ignored fields belong to the table, whatever the settings or the age of a file. */
class PrivacyIT {
  private static final String CLEAR =
      "route: direct\ncolumns: {event_time: timestamp, mail: string, rest: {type: string, from: $rest}}\n";
  private static final String MASKED =
      CLEAR.replace("mail: string", "mail: {type: string, mask: hmac}");
  private static final String HIDDEN = MASKED + "source: {ignore-fields: [password]}\n";
  private static final String FIRST = Event.period(0);

  private final TestPipeline pipeline = TestPipeline.inMemory().with(MaskKey.VARIABLE, "a key");

  @Test
  void settingsThatLackARuleAreRefusedUntilItIsTakenOff() {
    land(pipeline.configure(HIDDEN), FIRST, 1).ok("load");
    land(pipeline, Event.period(1), 2);

    pipeline.configure(CLEAR).run("load").exits(2).says("the mask of mail", "--force");
    pipeline.configure(MASKED).run("load").exits(2).says("the ignored field password");
    assertThat(rows(pipeline)).doesNotContain("hush");

    pipeline.ok("load", "--force", "--reason", "it is no secret");
    assertThat(rows(pipeline)).contains("hush-word2").doesNotContain("hush-mail");
    assertThat(pipeline.ok("history").out()).contains("it is no secret");
    pipeline.ok("verify");
  }

  @Test
  void ledgerFromBeforeTheRulesWereRecordedIsProtectedToo() {
    land(pipeline.configure(HIDDEN), FIRST, 1).ok("load");
    Path last = Collections.max(TestFiles.files(pipeline.path("state/ledger")));
    assertThat(last).content().contains("\"privacy\"");
    TestFiles.delete(last);

    land(pipeline.configure(CLEAR), Event.period(1), 2)
        .run("load")
        .exits(2)
        .says("the mask of mail");
    pipeline.configure(HIDDEN).ok("verify");
  }

  @Test
  void newMaskOnTheKeyStillFindsRepeatsOfClearRows() {
    String unique = "unique: {key: [mail], within: 2h}";
    land(pipeline.configure(CLEAR + unique), FIRST, 1).ok("load");

    land(pipeline.configure(MASKED + unique), Event.period(1), 1);

    assertThat(pipeline.ok("load").each("periods", "duplicates")).containsExactly("1");
  }

  @Test
  void stragglerAndRecoveryObeyTodaysRules() {
    land(pipeline.configure(CLEAR), FIRST, 1).ok("load");
    land(pipeline, Event.period(1), 2);
    Crash.at(pipeline, Progress.Step.COMMIT, 1, "load");

    land(pipeline.configure(HIDDEN), FIRST, 3).ok("load");

    assertThat(pipeline.query("SELECT * FROM $T")).hasSize(3);
    assertThat(rows(pipeline)).doesNotContain("hush");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void rowsWhoseFilesHaveExpiredAreMaskedOnce() {
    String retention = "retention: {archive: 1h}";
    pipeline.configure(CLEAR + retention);
    IntStream.range(0, 4).forEach(index -> land(pipeline, Event.period(index), 1));
    pipeline.ok("load");
    pipeline.ok("expire");
    TestFiles.files(pipeline.path("landing")).forEach(file -> file.toFile().delete());

    for (String rules : new String[] {MASKED, HIDDEN}) {
      assertThat(
              pipeline
                  .configure(rules + retention)
                  .json("verify")
                  .exits(6)
                  .json()
                  .get("differences"))
          .hasSize(4);
      pipeline.ok("reprocess", "--stale");
    }

    assertThat(rows(pipeline)).doesNotContain("hush");
    assertThat(
            pipeline.query("SELECT mail, count(*) AS n FROM $T GROUP BY mail").at("/0/n").asInt())
        .isEqualTo(4);
    pipeline.ok("verify", "--deep");
  }

  @Test
  void ignoringAFieldThatNoRowHasRaisesNoAlarm() {
    land(pipeline.configure(CLEAR), FIRST, 1).ok("load");
    pipeline.configure(CLEAR + "source: {ignore-fields: [token]}").ok("verify");
  }

  @Test
  void rejectsAreExposedToo() {
    String strict = "route: direct\ncolumns: {event_time: timestamp, mail: string, page: string}\n";
    land(pipeline.configure(strict + "source: {max-rejects: 1}"), FIRST, 1).ok("load");
    pipeline.configure(strict + "source: {ignore-fields: [password]}").run("verify").exits(6);

    land(pipeline, FIRST, 2).ok("load");

    assertThat(pipeline.query("SELECT * FROM $T")).hasSize(2);
    assertThat(pipeline.query("SELECT * FROM $T_rejects")).isEmpty();
    pipeline.ok("verify");
  }

  @Test
  @Tag("slow")
  void staleRemovesClearValuesFromPanesAndTheDeltaCopy() {
    TestPipeline onHive = TestPipeline.create().with(MaskKey.VARIABLE, "a key");
    String followers =
        "delta: {location: lake}\nrollups: {seen: {window: fixed 1h, by: [mail], measures: {last: max(rest)}}, top: {window: fixed 1h, measures: {last: max(rest)}}}";
    land(onHive.configure(CLEAR + followers), FIRST, 1).ok("load");
    onHive.configure(HIDDEN + followers).ok("reprocess", "--process-time", FIRST);
    assertThat(onHive.run("verify").exits(6).out())
        .contains(
            "Rollup seen has clear values", "Rollup top has clear values of rest", "old files");

    onHive.ok("reprocess", "--stale");

    for (String suffix :
        new String[] {"seen", "seen_panes", "seen_state", "top_panes", "top_state"}) {
      assertThat(onHive.query("SELECT * FROM $T_" + suffix))
          .isNotEmpty()
          .asString()
          .doesNotContain("hush");
    }
    assertThat(DecodedFiles.with("hush", onHive.path("lake"))).isEmpty();
    onHive.ok("verify");
  }

  @Test
  void sampleOfAStandingRefusalIsExposedToo() {
    String strict = "route: direct\ncolumns: {event_time: timestamp, mail: string, page: string}\n";
    pipeline.configure(strict).land(FIRST + ".json", "{\"event_time\":\"2017-01-11T23:00:00Z\"}\n");
    pipeline.ok("load");
    land(pipeline, Event.period(1), 1).run("load").exits(3);
    assertThat(DecodedFiles.with("hush-word", pipeline.path("state/rejects"))).isNotEmpty();

    pipeline.configure(strict + "source: {ignore-fields: [password]}");
    assertThat(pipeline.run("verify").exits(6).out()).contains("sample");
    pipeline.ok("reprocess", "--stale");
    assertThat(DecodedFiles.with("hush-word", pipeline.path("state/rejects"))).isEmpty();
    pipeline.ok("verify");
  }

  @Test
  @Tag("slow")
  void oldFilesOfAnAcidTableAreExposedUntilTheyAreCompacted() {
    TestPipeline onHive = TestPipeline.create().with(MaskKey.VARIABLE, "a key");
    land(onHive.configure(CLEAR.replace("route: direct", "layout: acid")), FIRST, 1).ok("load");
    onHive
        .configure(HIDDEN.replace("route: direct", "layout: acid"))
        .ok("reprocess", "--process-time", FIRST);
    assertThat(onHive.run("verify").exits(6).out()).contains("old files");

    onHive.ok("reprocess", "--stale");
    assertThat(DecodedFiles.with("hush", onHive.tableFolder(""))).isEmpty();
    onHive.ok("verify");
  }

  @Test
  void mirrorTakesOverTheRulesAndKeepsThemOncePromoted() {
    TestPipeline mirror = TestPipeline.inMemory().with(MaskKey.VARIABLE, "a key");
    land(pipeline.configure(CLEAR), FIRST, 1).ok("load");
    mirror.configure("route: direct\nmirror: {of: " + pipeline.path("state") + "}").ok("load");

    pipeline.configure(HIDDEN).ok("load");
    mirror.ok("load");
    assertThat(rows(mirror)).doesNotContain("hush");
    mirror.ok("verify");

    pipeline.ok("reprocess", "--stale");
    assertThat(mirror.ok("load").json().get("periods")).isEmpty();
    assertThat(rows(mirror)).contains(pipeline.query("SELECT mail FROM $T").at("/0/mail").asText());
    mirror.ok("mirror", "promote");
    land(mirror.configure(MASKED), Event.period(1), 2).run("load").exits(2).says("password");
  }

  private static TestPipeline land(TestPipeline site, String period, int number) {
    site.land(
        period + "-" + number + ".json",
        ("{'event_time':'2017-01-11T23:0"
                + number
                + ":00Z','mail':'hush-mail"
                + number
                + "','password':'hush-word"
                + number
                + "','page':'"
                + period
                + "'}\n")
            .replace('\'', '"'));
    return site;
  }

  private static String rows(TestPipeline site) {
    return site.query("SELECT * FROM $T").toString();
  }
}
