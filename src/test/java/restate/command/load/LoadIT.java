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
  private final TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void regroupsByEventHourAndLoadsEachFileOnce() {
    Map<Integer, List<Event>> table =
        Map.of(
            0,
            pipeline.land(0, Event.of(0, 30, 1, 2)),
            1,
            pipeline.land(1, Event.of(1, 20, 2, -1)));

    CommandResult first = pipeline.ok("load");

    assertThat(first.json().get("run").asInt()).isEqualTo(1);
    assertThat(first.each("periods", "rows")).containsExactly("30", "20");
    assertThat(first.texts("changed_event_hours"))
        .containsExactly("2017011122", "2017011123", "2017011202");
    assertThat(pipeline.partitions())
        .hasSize(4)
        .contains(
            "event_year=2017/event_month=01/event_day=12/event_hour=02/process_time=2017011201");
    pipeline.land(0, table.get(0));
    assertThat(pipeline.run("load").exits(0).out()).isEqualTo("Nothing to do.\n");
    pipeline.expect(table);
    assertThat(TestFiles.files(pipeline.path("state/staging"))).isEmpty();
  }

  @Test
  void stragglerAddsItsRowsEvenAfterTheFirstFileLeftLanding() {
    List<Event> first = pipeline.land(0, Event.of(0, 10, 1, 2));
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("landing/2017011200-1.txt"));
    List<Event> late = Event.of(0, 4, 1, 30);
    pipeline.land("2017011200-2.txt", Event.tsv(late));
    List<Event> next = pipeline.land(1, Event.of(1, 3, 1));

    CommandResult second = pipeline.ok("load", "--process-time", "2017011200");

    assertThat(second.texts("changed_event_hours")).containsExactly("2017011018", "2017011123");
    assertThat(second.texts("warnings")).isEmpty();
    pipeline.ok("load");
    pipeline.expect(Map.of(0, Event.both(first, late), 1, next));
  }

  @Test
  void changedFileIsRefusedUntilItIsSkipped() {
    List<Event> loaded = pipeline.land(0, Event.of(0, 10, 1));
    pipeline.ok("load");
    pipeline.land(0, Event.of(0, 11, 1));

    pipeline
        .run("load")
        .exits(3)
        .says("2017011200-1.txt changed", "restate reprocess --process-time 2017011200");
    assertThat(pipeline.ok("status").texts("next"))
        .containsExactly("restate reprocess --process-time 2017011200");
    pipeline.ok("skip", "2017011200-1.txt", "--reason", "resent by mistake");

    assertThat(pipeline.ok("load").each("periods", "outcome")).isEmpty();
    assertThat(pipeline.run("history").out()).contains("resent by mistake");
    pipeline.land(0, loaded);
    pipeline
        .run("skip", "landing/2017011200-1.txt", "--reason", "x")
        .exits(2)
        .says("skip takes no rows out");
    pipeline.expect(Map.of(0, loaded));
  }

  @Test
  void badRowRefusesItsPeriodAndNoOther() {
    pipeline.land(
        "2017011200-1.txt", Event.tsv(Event.of(0, 3, 1)) + "d\tk\t2017-01-11T10:00:00Z\t12.7\t1\n");
    pipeline.land("2017023110-1.txt", Event.tsv(Event.of(0, 3, 1)));
    pipeline.land("README", "not data");
    List<Event> good = pipeline.land(1, Event.of(1, 5, 1));

    CommandResult load = pipeline.json("load").exits(3);

    load.says(
        "2017011200-1.txt, line 4: play_time_ms is \"12.7\", which is not a bigint",
        "2017023110-1.txt");
    assertThat(load.each("periods", "outcome")).containsExactly("refused", "loaded", "refused");
    assertThat(load.errorCode()).isEqualTo("input-refused");
    assertThat(load.texts("warnings")).isEmpty();
    assertThat(pipeline.ok("status").each("files", "state"))
        .containsExactly("refused", "refused", "unmatched");
    pipeline.expect(Map.of(1, good));
  }

  @Test
  void dryRunPrintsTheSqlAndChangesNothing() {
    TestPipeline onHive = TestPipeline.create();
    onHive.land(0, Event.of(0, 5, 1));

    CommandResult plan = onHive.ok("load", "--dry-run");

    assertThat(String.join("\n", plan.texts("sql"))).contains("CREATE", "INSERT OVERWRITE TABLE");
    assertThat(plan.each("periods", "rows")).containsExactly("5");
    assertThat(onHive.path("state")).doesNotExist();
    assertThat(onHive.query("SHOW TABLES LIKE '$T'")).isEmpty();
  }

  @Test
  void fileOfAnyNameLoadsOnceIntoTheNamedPeriod() {
    List<Event> events = Event.of(0, 5, 1);
    TestFiles.write(pipeline.path("export.tsv"), Event.tsv(events));
    List<Event> others = Event.of(0, 2, 1);
    pipeline.land("odd name.tsv", Event.tsv(others));

    pipeline.ok("load", "export.tsv", "landing/odd name.tsv", "--process-time", "2017011200");
    pipeline.ok("load", "export.tsv", "--process-time", "2017011200");
    pipeline
        .run("load", "landing/odd name.tsv", "--process-time", "2017011201")
        .exits(2)
        .says("double its rows");

    assertThat(pipeline.ok("load").texts("warnings")).isEmpty();
    pipeline.expect(Map.of(0, Event.both(events, others)));
  }

  @Test
  void fileThatChangesWhileItIsReadIsPending() {
    pipeline.land(0, Event.of(0, 5, 1));
    List<Event> whole = Event.of(0, 9, 1);

    CommandResult load =
        pipeline.run((step, subject) -> pipeline.land(0, whole), "load", "--json").exits(0);

    assertThat(load.each("pending", "file")).containsExactly("2017011200-1.txt");
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("9");
  }

  @ParameterizedTest
  @CsvSource({
    "15m, hour, 201701120045, event_year=2017/event_month=01/event_day=11/event_hour=23/process_time=201701120045",
    "1d, day, 20170112, event_year=2017/event_month=01/event_day=11/process_time=20170112"
  })
  @Tag("slow")
  void periodAndGrainShapeThePartitions(
      String period, String grain, String name, String partition) {
    TestPipeline onHive = TestPipeline.create();
    onHive.configure(
        TestPipeline.COLUMNS + "grain: " + grain + "\nsource: {period: " + period + "}");
    onHive.land(name + "-1.txt", Event.tsv(Event.of(0, 5, 1)));

    onHive.ok("load");

    assertThat(onHive.partitions()).containsExactly(partition);
    onHive.configure(TestPipeline.COLUMNS).run("load").exits(2).says("source.period: " + period);
  }

  @Test
  void moveEmptiesLandingOnlyOfCommittedFiles() {
    pipeline.configure(TestPipeline.COLUMNS + "source: {archive: move}");
    List<Event> events = pipeline.land(0, Event.of(0, 5, 1));
    Path bad = pipeline.land("2017011201-1.txt", "bad\n");

    Crash.at(pipeline, Progress.Step.COMMIT, 1, "load");
    assertThat(TestFiles.files(pipeline.path("landing"))).hasSize(2);
    pipeline.run("load").exits(3);

    assertThat(TestFiles.files(pipeline.path("landing"))).containsExactly(bad);
    pipeline.ok("reprocess", "--process-time", "2017011200");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  @Tag("slow")
  void moreEventHoursThanHiveTakesInOneStatementLoadInSeveral() {
    TestPipeline onHive = TestPipeline.create();
    List<Event> events = onHive.land(0, Event.of(0, 1_010, IntStream.range(0, 1_010).toArray()));

    assertThat(onHive.ok("load").texts("changed_event_hours")).hasSize(1_010);

    onHive.expect(Map.of(0, events));
  }

  @Test
  void tooManyEventHoursAreRefusedWithTheOddTimes() {
    pipeline.configure(TestPipeline.COLUMNS + "source: {max-event-hours: 3}");
    pipeline.land(
        "2017011200-1.txt",
        "d\tk\t1971-01-01T00:00:00Z\t1\t1\n" + Event.tsv(Event.of(0, 9, 1, 2, 3)));

    pipeline
        .run("load")
        .exits(3)
        .says("2017011200-1.txt, line 1: 1971-01-01T00:00:00Z", "source.max-event-hours");
  }

  @Test
  @Tag("slow")
  void foldersWithAwkwardNamesAndANewDatabaseWork() {
    TestPipeline awkward =
        new TestPipeline(SharedHive.newFolder("it's 100% ${x} é#"))
            .with("RESTATE_URL", SharedHive.url())
            .named("db_" + pipeline.table() + ".events");
    List<Event> events = Event.of(0, 5, 1);
    awkward.land("sub dir/2017011200 a:b*'.txt", Event.tsv(events));

    awkward.ok("load");
    awkward.ok("reprocess", "--process-time", "2017011200");

    awkward.expect(Map.of(0, events));
  }
}
