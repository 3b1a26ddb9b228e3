package restate.extension.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A primary and its mirror, each with its own table and state folder. */
class MirrorIT {
  private static final String FIRST = "2017011200";

  private TestPipeline east = TestPipeline.inMemory();
  private TestPipeline west = TestPipeline.inMemory();

  @Test
  void followsOnlyTheLastVersionsAndGoesOnFromTheSameLandingBothWays() {
    follow(west, east, "");
    List<Event> first = east.land(0, Event.of(0, 9, 1, 2));
    east.ok("load");
    Path straggler = east.land(FIRST + "-2.txt", Event.tsv(Event.of(0, 2, 5)));
    east.land("2017011201-bad.txt", "nonsense\n");
    east.ok("skip", "2017011201-bad.txt", "--reason", "test");
    east.ok("load");
    east.ok("rollback", "--process-time", FIRST);
    Map<Path, Long> untouched = times(east);

    assertThat(west.ok("status").json().at("/mirror/periods").toString()).contains(FIRST);
    assertThat(west.ok("load", "--dry-run").each("periods", "rows")).containsExactly("9");
    assertThat(west.ok("load").each("periods", "version")).containsExactly("1");
    assertThat(TestFiles.files(west.path("state/archive"))).hasSize(1);
    assertThat(west.ok("load").json().get("run").isNull()).isTrue();
    assertThat(west.ok("status").json().at("/mirror/behind").asBoolean(true)).isFalse();
    west.run("reprocess", "--process-time", FIRST).exits(2).says("Run reprocess on the primary");
    west.run("rollback", "--process-time", FIRST).exits(2).says("Run rollback on the primary");
    assertThat(times(east)).isEqualTo(untouched);

    List<Event> second = east.land(1, Event.of(1, 4, 1));
    Crash.at(east, Progress.Step.PUBLISH, 1, "load");
    assertThat(west.ok("load").texts("warnings"))
        .anyMatch(text -> text.contains("in the middle of changing 2017011201"));
    assertThat(
            west.json("wait", "--event-time", FIRST, "--timeout", "0s")
                .exits(6)
                .each("blocked_by", "reason"))
        .contains("mirror");

    TestFiles.unchecked(() -> Files.move(east.path("state"), east.path("away")));
    assertThat(west.json("load").exits(4).says("keeps what it has").errorCode())
        .isEqualTo("primary-unreachable");
    assertThat(west.ok("status").json().at("/mirror/problem").asText())
        .contains("Cannot read the primary");
    west.configure(TestPipeline.COLUMNS + "landing: " + straggler.getParent());
    west.run("load").exits(2).says("restate mirror promote");
    west.ok("mirror", "promote");
    assertThat(west.ok("load").each("periods", "process_time")).containsExactly("2017011201");
    west.expect(Map.of(0, first, 1, second));

    TestFiles.unchecked(() -> Files.move(east.path("away"), east.path("state")));
    List<Event> fixed = east.land(0, Event.of(0, 5, 3));
    west.ok("reprocess", "--process-time", FIRST);
    follow(east, west, "");
    east.ok("load");
    east.ok("mirror", "promote");
    east.configure(TestPipeline.COLUMNS);
    assertThat(east.ok("load").each("periods", "outcome")).isEmpty();
    east.expect(Map.of(0, fixed, 1, second));
    follow(west, east, "");
    assertThat(west.ok("load").each("periods", "outcome")).isEmpty();
    west.ok("verify");
  }

  @Test
  void copyOfACorrectedFileStaysOutAfterAPromotion() {
    useHive();
    follow(west, east, "route: direct");
    List<Event> wrong = east.land(0, Event.of(0, 4, 1));
    east.ok("load");
    Path copy = east.land(FIRST + "-1-again.txt", Event.tsv(wrong));
    east.ok("load");
    List<Event> fixed = east.land(0, Event.of(0, 3, 2));
    east.ok("reprocess", "--process-time", FIRST);

    west.ok("load");
    west.ok("mirror", "promote");
    west.configure(TestPipeline.COLUMNS + "route: direct\nlanding: " + copy.getParent());

    assertThat(west.ok("load").each("periods", "outcome")).isEmpty();
    west.expect(Map.of(0, fixed));
  }

  @Test
  void damagedExpiredAndRestoredPrimariesCostTheMirrorNothing() {
    east.configure(TestPipeline.COLUMNS + "retention: {archive: 1h}");
    follow(west, east, "");
    List<Event> first = east.land(0, Event.of(0, 3, 1));
    east.ok("load");
    east.backUpState();
    west.ok("load");

    east.land(1, Event.of(1, 3, 1));
    List<Event> last = east.land(3, Event.of(3, 3, 1));
    east.ok("load");
    east.ok("expire");
    Path archived = TestFiles.files(east.path("state/archive")).get(0);
    TestFiles.write(archived, Event.tsv(Event.withOtherValues(last)));
    west.run("load")
        .exits(3)
        .says("Period 2017011201", "expired on the primary", "Period 2017011203", "damaged");
    assertThat(TestFiles.files(west.path("state/archive"))).hasSize(1);
    TestFiles.write(archived, Event.tsv(last));
    west.run("load").exits(3);
    west.run("mirror", "promote").exits(3);
    assertThat(west.json("verify").exits(6).each("differences", "process_time"))
        .containsExactly("2017011201");
    west.ok("mirror", "skip", "--process-time", FIRST + "..2017011203", "--reason", "lost");
    west.ok("load");
    assertThat(west.ok("status").json().at("/mirror/skipped").toString())
        .isEqualTo("[\"2017011201\"]");

    east.restoreState();
    assertThat(west.json("load").exits(2).says("restored from a backup").errorCode())
        .isEqualTo("wrong-ledger");
    assertThat(west.ok("mirror", "follow", "--reason", "test").texts("warnings"))
        .anyMatch(text -> text.contains("does not have 2017011203"));
    west.expect(Map.of(0, first, 3, last));
  }

  @Test
  void wayBackNamesWhatTheSuccessorMissedAndRefusesItsSubset() {
    String subset = "source: {drop: {field: buffer_time_ms, matches: '.*'}}";
    follow(west, east, subset);
    List<Event> first = east.land(0, Event.of(0, 3, 1));
    List<Event> second = east.land(1, Event.of(1, 3, 1));
    east.ok("load");
    west.ok("load");
    east.land(0, Event.of(0, 5, 2));
    east.ok("reprocess", "--process-time", FIRST);
    Crash.at(west, Progress.Step.ARCHIVE, 1, "load");
    assertThat(west.ok("mirror", "promote", "--force", "--reason", "test").texts("warnings"))
        .anyMatch(text -> text.contains("lacks the primary's last version of " + FIRST));
    List<Event> unseen = east.land(2, Event.of(2, 3, 1));
    east.ok("load");

    follow(east, west, "");
    east.run("load").exits(2).says("2017011201", "source.drop", "reprocess --stale");
    east.run("mirror", "skip", "--process-time", FIRST, "--reason", "test")
        .exits(2)
        .says("2017011201");
    west.configure(TestPipeline.COLUMNS);
    TestFiles.unchecked(() -> Files.createDirectories(west.path("landing")));
    west.run("reprocess", "--stale").exits(3).says("without 3 records");
    west.land(0, first);
    west.land(1, second);
    west.ok("reprocess", "--stale");
    east.run("load").exits(2).says("changes to " + FIRST + " that its successor never copied");
    east.ok("mirror", "follow", "--reason", "the correction is not needed");
    east.expect(Map.of(0, first, 1, second, 2, unseen));
    east.ok("verify");
  }

  @Test
  @Tag("slow")
  void subsetOnAnotherLayoutReadsAsThePrimaryDidAndHasItsOwnFollowers() {
    useHive();
    east.configure(
            """
        event-time: at
        columns: {id: string, at: timestamp, kind: string, email: {type: string, mask: hmac}}
        source: {period: 1d, zone: Asia/Tokyo, delimiter: '|', max-rejects: 1}
        unique: {key: id, within: 1d}
        """)
        .with("RESTATE_MASK_KEY", "key");
    east.land(
        "20170112.txt",
        "1|2017-01-12 09:30:00|play|a@b\n2|2017-01-12 09:30:00|test|a@b\n3|soon|play|a@b\n");
    east.land("20170113.txt", "1|2017-01-13 09:30:00|play|a@b\n4|2017-01-13 09:30:00|play|c@d\n");
    east.ok("load");
    follow(
        west,
        east,
        "layout: acid\nsource: {drop: {field: kind, equals: test}}\ndelta: {location: lake}\nrollups: {r: {window: fixed 1d, measures: {n: count(*)}}}");
    west.run("load").exits(2).says("RESTATE_MASK_KEY");
    west.with("RESTATE_MASK_KEY", "key").ok("load");
    String rows = "SELECT id, `at`, email, process_time FROM $T WHERE kind = 'play' ORDER BY id";
    assertThat(west.query(rows.replace("kind = 'play'", "true")))
        .hasSize(2)
        .isEqualTo(east.query(rows));

    east.configure(
        TestFiles.read(east.path("restate.yaml"))
            .replaceFirst("table: \\w+\n", "")
            .replace("hmac}}", "hmac}, extra: int}"));
    east.land("20170112.txt", "5|2017-01-12 09:30:00|play|a@b|7\n");
    east.ok("reprocess", "--process-time", "20170112");
    west.run("verify").exits(6);
    Crash.at(west, Progress.Step.COMMIT, 1, "load");
    west.ok("load");
    assertThat(west.query(rows)).hasSize(3).isEqualTo(east.query(rows));
    assertThat(
            west.query(
                    "SELECT sum(n) AS n, max(extra) AS extra FROM $T_r, (SELECT max(extra) AS extra FROM $T) m")
                .toString())
        .isEqualTo("[{\"n\":3,\"extra\":7}]");
    west.ok("verify", "--deep");
    west.ok("doctor");
    assertThat(west.ok("status").json().get("stale").asInt()).isZero();

    west.query("DELETE FROM $T WHERE id = '4'");
    west.run("verify").exits(6);
    west.ok("mirror", "repair", "--process-time", "20170113");
    west.ok("verify");

    west.ok("mirror", "promote");
    west.configure(
        "layout: acid\nevent-time: at\ncolumns: {id: string, at: timestamp, kind: string, email: string, extra: int}\nsource: {period: 1d}");
    west.land("20170114.txt", "6\t2017-01-14 09:30:00\tplay\te@f\t1\n");
    west.run("load").exits(2).says("the mask of email, unique");
  }

  @Test
  void adoptedPeriodIsNamedAndOwnRetentionIsKept() {
    east.land(0, Event.of(0, 3, 1));
    east.ok("load");
    TestFiles.delete(east.path("state"));
    TestFiles.delete(east.path("landing/" + FIRST + "-1.txt"));
    east.ok("adopt");
    east.land(1, Event.of(1, 3, 1));
    List<Event> kept = east.land(9, Event.of(9, 3, 1));
    east.ok("load");

    follow(west, east, TestPipeline.COLUMNS.replace(", buffer_time_ms: bigint", ""));
    west.run("load").exits(2).says("buffer_time_ms");
    follow(west, east, "retention: {table: 3h, archive: 3h}");
    west.run("load").exits(3).says("Period " + FIRST, "adopted");
    assertThat(west.run("status").out()).contains("Period " + FIRST + " cannot be copied");
    west.ok("expire");
    assertThat(west.ok("load").each("periods", "outcome")).isEmpty();
    west.expect(Map.of(9, kept));
    west.ok("verify", "--deep");

    follow(east, west, "");
    east.run("load").exits(2).says("periods of its own");
  }

  @Test
  void skippingARangeOnTheWayBackKeepsTheRowsThatTheSubsetDropped() {
    follow(west, east, "source: {drop: {field: buffer_time_ms, matches: '.*'}}");
    List<Event> first = east.land(0, Event.of(0, 3, 1));
    List<Event> second = east.land(1, Event.of(1, 3, 1));
    east.ok("load");
    west.ok("load");
    west.ok("mirror", "promote");

    follow(east, west, "");
    east.run("load").exits(2).says("mirror skip --process-time " + FIRST + "..2017011201");
    east.ok("mirror", "skip", "--process-time", FIRST + "..2017011201", "--reason", "test");

    assertThat(east.ok("load").each("periods", "outcome")).isEmpty();
    east.expect(Map.of(0, first, 1, second));
  }

  @Test
  void rollbackToFilesThatHaveExpiredAtBothSitesIsNamed() {
    String shortArchive = "retention: {archive: 1h}";
    east.configure(TestPipeline.COLUMNS + shortArchive);
    follow(west, east, shortArchive);
    east.land(0, Event.of(0, 3, 1));
    east.ok("load");
    east.land(FIRST + "-2.txt", Event.tsv(Event.of(0, 2, 5)));
    east.land(3, Event.of(3, 3, 1));
    east.ok("load");
    west.ok("load");
    east.ok("rollback", "--process-time", FIRST);
    east.ok("expire");
    west.ok("expire");

    west.run("load").exits(3).says("Period " + FIRST, "expired on the primary", "--from DIR");
    assertThat(west.query("SELECT count(*) AS n FROM $T").toString()).isEqualTo("[{\"n\":8}]");
  }

  @Test
  void mirrorMayMaskAColumnOnlyWhileThePrimaryDoes() {
    String clear = "columns: {email: string, event_time: timestamp}";
    String masked = clear.replace("string", "{type: string, mask: hmac}");
    String emails = "SELECT email FROM $T";
    east.configure(masked).with("RESTATE_MASK_KEY", "key");
    east.land(FIRST + ".txt", "a@b\t2017-01-12T00:30:00Z\n");
    east.ok("load");
    follow(west, east, masked);
    west.with("RESTATE_MASK_KEY", "key").ok("load");

    east.configure(clear).ok("reprocess", "--all", "--force", "--reason", "no longer secret");
    west.run("load").exits(2).says("The primary does not mask email");

    east.configure(masked).ok("reprocess", "--all");
    west.ok("load");
    assertThat(west.query(emails)).hasSize(1).isEqualTo(east.query(emails));
    assertThat(west.query(emails).toString()).doesNotContain("a@b");
  }

  @Test
  void restoredMirrorThatLostRowsGetsThemBackByTheAdviceOfTheTakeOver() {
    follow(west, east, "");
    List<Event> first = east.land(0, Event.of(0, 3, 1));
    east.ok("load");
    west.ok("load");
    west.backUpState();
    List<Event> second = east.land(1, Event.of(1, 3, 1));
    east.ok("load");
    west.ok("load");
    HandMadeTable.dropPeriod(west, 0);
    west.restoreState();

    west.run("load").exits(2).says("adopt --take-over");
    assertThat(west.ok("adopt", "--take-over").texts("warnings"))
        .anyMatch(text -> text.contains(FIRST) && text.endsWith("is wrong: restate load"));
    west.ok("load");

    west.expect(Map.of(0, first, 1, second));
    west.ok("verify", "--deep");
  }

  private void useHive() {
    east = TestPipeline.create().configure(TestPipeline.COLUMNS + "route: direct");
    west = TestPipeline.create();
  }

  private static void follow(TestPipeline mirror, TestPipeline primary, String yaml) {
    mirror.configure("mirror: {of: " + primary.path("state") + "}\n" + yaml);
  }

  private static Map<Path, Long> times(TestPipeline site) {
    return Maps.toMap(TestFiles.files(site.path("state")), file -> file.toFile().lastModified());
  }
}
