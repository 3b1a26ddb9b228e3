package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class LoadIT {
  private final TestPipeline site = TestPipeline.create();

  @Test
  void regroupsByEventHourAndLoadsEachFileOnce() {
    Map<Integer, List<Event>> table =
        Map.of(0, site.land(0, Event.of(0, 30, 1, 2)), 1, site.land(1, Event.of(1, 20, 2, -1)));

    CommandResult first = site.ok("load");

    assertThat(first.json().get("run").asInt()).isEqualTo(1);
    assertThat(first.each("periods", "rows")).containsExactly("30", "20");
    assertThat(first.texts("changed_event_hours"))
        .containsExactly("2017011122", "2017011123", "2017011202");
    assertThat(site.partitions())
        .hasSize(4)
        .contains(
            "event_year=2017/event_month=01/event_day=12/event_hour=02/process_time=2017011201");
    site.land(0, table.get(0));
    assertThat(site.run("load").exits(0).out()).isEqualTo("Nothing to do.\n");
    site.expect(table);
    assertThat(TestFiles.files(site.path("state/staging"))).isEmpty();
  }

  @Test
  void stragglerAddsItsRowsEvenAfterTheFirstFileLeftLanding() {
    List<Event> first = site.land(0, Event.of(0, 10, 1, 2));
    site.ok("load");
    TestFiles.delete(site.path("landing/2017011200-1.txt"));
    List<Event> late = Event.of(0, 4, 1, 30);
    site.land("2017011200-2.txt", Event.tsv(late));
    site.land("2017011201-1.txt", Event.tsv(first));

    CommandResult second = site.ok("load", "--process-time", "2017011200");

    assertThat(second.texts("changed_event_hours")).containsExactly("2017011018", "2017011123");
    assertThat(site.ok("load").texts("warnings"))
        .singleElement()
        .asString()
        .contains("2017011201-1.txt has the same bytes as 2017011200-1.txt");
    site.expect(Map.of(0, Event.both(first, late), 1, first));
  }

  @Test
  void changedFileIsRefusedUntilItIsSkipped() {
    List<Event> loaded = site.land(0, Event.of(0, 10, 1));
    site.ok("load");
    site.land(0, Event.of(0, 11, 1));

    site.run("load")
        .exits(3)
        .says("2017011200-1.txt changed", "restate reprocess --process-time 2017011200");
    assertThat(site.ok("status").texts("next"))
        .containsExactly("restate reprocess --process-time 2017011200");
    site.ok("skip", "2017011200-1.txt", "--reason", "resent by mistake");

    assertThat(site.ok("load").each("periods", "outcome")).isEmpty();
    assertThat(site.run("history").out()).contains("resent by mistake");
    site.land(0, loaded);
    site.run("skip", "landing/2017011200-1.txt", "--reason", "x")
        .exits(2)
        .says("skip takes no rows out");
    site.expect(Map.of(0, loaded));
  }

  @Test
  void badRowRefusesItsPeriodAndNoOther() {
    site.land(
        "2017011200-1.txt", Event.tsv(Event.of(0, 3, 1)) + "d\tk\t2017-01-11T10:00:00Z\t12.7\t1\n");
    site.land("2017023110-1.txt", Event.tsv(Event.of(0, 3, 1)));
    site.land("README", "not data");
    List<Event> good = site.land(1, Event.of(1, 5, 1));

    CommandResult load = site.json("load").exits(3);

    load.says(
        "2017011200-1.txt, line 4: play_time_ms is \"12.7\", which is not a bigint",
        "2017023110-1.txt");
    assertThat(load.each("periods", "outcome")).containsExactly("refused", "loaded", "refused");
    assertThat(load.errorCode()).isEqualTo("input-refused");
    assertThat(load.texts("warnings")).singleElement().asString().contains("README");
    assertThat(site.ok("status").each("files", "state"))
        .containsExactly("refused", "refused", "unmatched");
    site.expect(Map.of(1, good));
  }

  @Test
  void dryRunPrintsTheSqlAndChangesNothing() {
    site.land(0, Event.of(0, 5, 1));

    CommandResult plan = site.ok("load", "--dry-run");

    assertThat(String.join("\n", plan.texts("sql"))).contains("CREATE", "INSERT OVERWRITE TABLE");
    assertThat(plan.each("periods", "rows")).containsExactly("5");
    assertThat(site.path("state")).doesNotExist();
    assertThat(site.query("SHOW TABLES LIKE '$T'")).isEmpty();
  }

  @Test
  void fileOfAnyNameLoadsOnceIntoTheNamedPeriod() {
    List<Event> events = Event.of(0, 5, 1);
    TestFiles.write(site.path("export.tsv"), Event.tsv(events));
    site.land("odd name.tsv", Event.tsv(events.subList(0, 2)));

    site.ok("load", "export.tsv", "landing/odd name.tsv", "--process-time", "2017011200");
    site.ok("load", "export.tsv", "--process-time", "2017011200");
    site.run("load", "landing/odd name.tsv", "--process-time", "2017011201")
        .exits(2)
        .says("double its rows");

    assertThat(site.ok("load").texts("warnings")).isEmpty();
    site.expect(Map.of(0, Event.both(events, events.subList(0, 2))));
  }

  @Test
  void fileThatChangesWhileItIsReadIsPending() {
    site.land(0, Event.of(0, 5, 1));
    List<Event> whole = Event.of(0, 9, 1);

    CommandResult load =
        site.run((step, subject) -> site.land(0, whole), "load", "--json").exits(0);

    assertThat(load.each("pending", "file")).containsExactly("2017011200-1.txt");
    assertThat(site.ok("load").each("periods", "rows")).containsExactly("9");
  }

  @ParameterizedTest
  @CsvSource({
    "15m, hour, 201701120045, event_year=2017/event_month=01/event_day=11/event_hour=23/process_time=201701120045",
    "1d, day, 20170112, event_year=2017/event_month=01/event_day=11/process_time=20170112"
  })
  void periodAndGrainShapeThePartitions(
      String period, String grain, String name, String partition) {
    site.configure(TestPipeline.COLUMNS + "grain: " + grain + "\nsource: {period: " + period + "}");
    site.land(name + "-1.txt", Event.tsv(Event.of(0, 5, 1)));

    site.ok("load");

    assertThat(site.partitions()).containsExactly(partition);
    site.configure(TestPipeline.COLUMNS).run("load").exits(2).says("source.period: " + period);
  }

  @Test
  void moveEmptiesLandingOnlyOfCommittedFiles() {
    site.configure(TestPipeline.COLUMNS + "source: {archive: move}");
    List<Event> events = site.land(0, Event.of(0, 5, 1));
    Path bad = site.land("2017011201-1.txt", "bad\n");

    Crash.at(site, Progress.Step.COMMIT, 1, "load");
    assertThat(TestFiles.files(site.path("landing"))).hasSize(2);
    site.run("load").exits(3);

    assertThat(TestFiles.files(site.path("landing"))).containsExactly(bad);
    site.ok("reprocess", "--process-time", "2017011200");
    site.expect(Map.of(0, events));
  }

  @Test
  @Tag("slow")
  void moreEventHoursThanHiveTakesInOneStatementLoadInSeveral() {
    List<Event> events = site.land(0, Event.of(0, 1_010, IntStream.range(0, 1_010).toArray()));

    assertThat(site.ok("load").texts("changed_event_hours")).hasSize(1_010);

    site.expect(Map.of(0, events));
  }

  @Test
  void tooManyEventHoursAreRefusedWithTheOddTimes() {
    site.configure(TestPipeline.COLUMNS + "source: {max-event-hours: 3}");
    site.land(
        "2017011200-1.txt",
        "d\tk\t1971-01-01T00:00:00Z\t1\t1\n" + Event.tsv(Event.of(0, 9, 1, 2, 3)));

    site.run("load")
        .exits(3)
        .says("2017011200-1.txt, line 1: 1971-01-01T00:00:00Z", "source.max-event-hours");
  }

  @Test
  void foldersWithAwkwardNamesAndANewDatabaseWork() {
    TestPipeline awkward =
        new TestPipeline(SharedHive.newFolder("it's 100% ${x} é#"))
            .with("RESTATE_URL", SharedHive.url())
            .named("db_" + site.table() + ".events");
    List<Event> events = Event.of(0, 5, 1);
    awkward.land("sub dir/2017011200 a:b*'.txt", Event.tsv(events));

    awkward.ok("load");
    awkward.ok("reprocess", "--process-time", "2017011200");

    awkward.expect(Map.of(0, events));
  }
}
