package restate.table.hive.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.table.hive.sql.HiddenFolders;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Tables that have their own partition keys and their own folder. */
class OwnKeysIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", Event.period(0)};
  private static final String BY_HOUR_AND_KIND =
      "partition-by: [{name: dt, time: yyyy-MM-dd}, {name: hr, time: HH, type: int}, event_type]\n";

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void filesLayoutKeepsFoldersAndPartitionsInStep() {
    checkLife(
        "layout: files\n" + BY_HOUR_AND_KIND,
        event ->
            "dt="
                + day(event)
                + "/hr="
                + Integer.parseInt(event.hour().substring(8))
                + "/event_type="
                + event.kind());
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(
      strings = {
        "route: staged",
        "route: staged\nstored-as: parquet\nreplace: drop",
        "route: direct",
        "route: direct\nstored-as: parquet\nreplace: drop",
        "layout: files\nstored-as: orc"
      })
  void keysMayBeCoarserThanAnHour(String way) {
    checkLife(
        way + "\npartition-by: [event_type, {name: dt, type: date}]\n",
        event -> "event_type=" + event.kind() + "/dt=" + day(event));
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"route: staged", "route: direct", "layout: files"})
  void noKeyNeedBeATime(String way) {
    checkLife(way + "\npartition-by: [event_type]\n", event -> "event_type=" + event.kind());
  }

  @Test
  @Tag("slow")
  void acidTableHasItsOwnKeysToo() {
    String database = pipeline.table();
    pipeline.query("CREATE DATABASE " + database);
    pipeline.named(database + ".events").land(0, Event.of(0, 8, 0, 1, 400));
    String yaml =
        TestPipeline.COLUMNS
            + "layout: acid\npartition-by: [{name: month, time: yyyyMM, type: int}, event_type]\nlocation: ";
    pipeline.configure(yaml + ".lake/events").run("load").exits(2).says("starts with . or _");
    Path lake = pipeline.path("lake" + HiddenFolders.READ_ANYWAY);
    pipeline.configure(yaml + lake.resolve("events"));
    pipeline.run("load").exits(2).says("SET MANAGEDLOCATION");
    pipeline.query("ALTER DATABASE " + database + " SET MANAGEDLOCATION 'file:" + lake + "'");
    List<Event> other = pipeline.land(1, Event.of(1, 4, 2));
    pipeline.ok("load");
    List<Event> fixed = pipeline.land(0, Event.of(0, 3, 3));
    pipeline.ok(REPROCESS);

    pipeline.expect(Map.of(0, fixed, 1, other));
    assertThat(lake.resolve("events/month=201701/event_type=" + fixed.get(0).kind())).isDirectory();
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @Tag("slow")
  @ValueSource(strings = {"route: staged", "layout: files", "layout: acid"})
  void periodMayHaveMorePartitionsThanOneInsertOrTheOpenFiles(String way) {
    pipeline.configure(
        TestPipeline.COLUMNS + way + "\npartition-by: [{name: dt, type: date}, buffer_time_ms]");
    List<Event> events = pipeline.land(0, Event.of(0, 150, 0, 1));
    pipeline.ok("load");

    pipeline.expect(Map.of(0, events));
    assertThat(pipeline.partitions()).hasSizeGreaterThan(140);
  }

  @Test
  @Tag("slow")
  void loadLooksForUnknownRowsOnlyNearItsPeriodIfAColumnIsAKey() {
    configure("layout: files\n" + BY_HOUR_AND_KIND);
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    String insert =
        "INSERT INTO $T PARTITION (dt = '2017-01-12', hr = HOUR, event_type = 'k')"
            + " VALUES ('d', '2017-01-12 HOUR:00:00', 1, 1, 'PERIOD')";
    pipeline.query(insert.replace("HOUR", "11").replace("PERIOD", Event.period(12)));
    pipeline.query(insert.replace("HOUR", "10").replace("PERIOD", Event.period(13)));
    pipeline.land(12, Event.of(12, 3, 0));
    pipeline.land(13, Event.of(13, 3, 0));

    pipeline.run("load").exits(3).says("restate reprocess --process-time " + Event.period(12));

    assertThat(pipeline.run("verify").exits(6).out()).contains(Event.period(13));
  }

  @Test
  void keysAndLocationMustFitTheTable() {
    pipeline.query(
        "CREATE EXTERNAL TABLE $T (device_id string, event_time timestamp, play_time_ms bigint, buffer_time_ms bigint, process_time string)"
            + " PARTITIONED BY (dt string, hr date, event_type string) STORED AS PARQUET");
    pipeline.land(0, Event.of(0, 3, 1));

    configure("partition-by: [{name: dt, time: yyyy-MM-dd}, event_type]");
    pipeline
        .run("load")
        .exits(2)
        .says("its partition keys are {dt=string, hr=date", "must be dt, event_type");
    configure(BY_HOUR_AND_KIND);
    pipeline.run("load").exits(2).says("its key hr is date");
    configure(BY_HOUR_AND_KIND.replace("time: HH, type: int", "type: date"));
    pipeline.run("load").exits(2).says("location is " + pipeline.path("table"));
  }

  @Test
  void newTableIsNotPutOnOtherFiles() {
    configure("layout: files");
    Path other = TestFiles.write(pipeline.path("table/dt=2017-01-11/part-0.parquet"), "theirs");
    pipeline.land(0, Event.of(0, 3, 1));

    pipeline.run("load").exits(2).says("already holds files");

    assertThat(pipeline.tableExists()).isFalse();
    assertThat(TestFiles.files(pipeline.path("table"))).containsExactly(other);
  }

  @Test
  @Tag("slow")
  void keysCannotChangeAndNeedNotBeRepeated() {
    configure("layout: files\npartition-by: [{name: dt, time: yyyy-MM-dd}]");
    List<Event> first = pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    List<Event> second = pipeline.land(1, Event.of(1, 3, 1));

    configure("partition-by: [{name: dt, time: yyyyMMdd}]");
    pipeline.run("load").exits(2).says("time: yyyy-MM-dd", "cannot change");
    configure("");
    pipeline.ok("load");

    pipeline.expect(Map.of(0, first, 1, second));
    assertThat(pipeline.partitions()).containsExactly("dt=2017-01-11", "dt=2017-01-12");
  }

  @Test
  @Tag("slow")
  void periodWithRowsInAnotherProgramsFileIsRefused() {
    configure("layout: files\npartition-by: [{name: dt, time: yyyy-MM-dd}]");
    pipeline.land(0, Event.of(0, 3, 1));
    pipeline.ok("load");
    pipeline.query(
        "INSERT INTO $T PARTITION (dt='2017-01-11') VALUES ('theirs', 'k', '2017-01-11 23:00:00', 1, 1, '2017011200')");
    List<Path> before = pipeline.dataFiles();
    pipeline.land(0, Event.of(0, 2, 1));

    pipeline.run(REPROCESS).exits(3).says("000000_0", "never touches");

    assertThat(pipeline.dataFiles()).isEqualTo(before);
    pipeline.run("verify").exits(6);
  }

  /** Loads, adds a straggler, corrects and rolls back. */
  private void checkLife(String yaml, Function<Event, String> folder) {
    configure(yaml);
    List<Event> first = pipeline.land(0, Event.of(0, 12, 0, 1, 30));
    List<Event> other = pipeline.land(1, Event.of(1, 4, 2));
    pipeline.ok("load");
    List<Event> late = Event.of(0, 3, 1, 70);
    pipeline.land(Event.period(0) + "-2.txt", Event.tsv(late));
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("landing/" + Event.period(0) + "-2.txt"));
    List<Event> fixed = pipeline.land(0, Event.of(0, 2, 3));
    pipeline.ok("reprocess", "--process-time", Event.period(0), "--missing", "drop");
    check(Map.of(0, fixed, 1, other), folder);

    pipeline.ok("rollback", "--process-time", Event.period(0));
    check(Map.of(0, Event.both(first, late), 1, other), folder);
    pipeline.ok("verify", "--deep");
  }

  private void check(Map<Integer, List<Event>> periods, Function<Event, String> folder) {
    Set<String> wanted = new TreeSet<>();
    List<String> partitions = pipeline.partitions();
    boolean byPeriod = partitions.get(0).contains("process_time=");
    periods.forEach(
        (index, events) ->
            events.forEach(
                event ->
                    wanted.add(
                        folder.apply(event)
                            + (byPeriod ? "/process_time=" + Event.period(index) : ""))));
    assertThat(partitions).containsExactlyElementsOf(wanted);
    assertThat(pipeline.dataFiles())
        .map(file -> pipeline.path("table").relativize(file.getParent()).toString())
        .hasSameElementsAs(wanted);
    assertThat(pipeline.rowCountStatistic())
        .isEqualTo(periods.values().stream().mapToLong(List::size).sum());
    pipeline.query("MSCK REPAIR TABLE $T SYNC PARTITIONS");
    assertThat(pipeline.partitions()).isEqualTo(partitions);
    pipeline.expect(periods);
  }

  private static LocalDate day(Event event) {
    return LocalDate.ofInstant(event.time(), ZoneOffset.UTC);
  }

  private void configure(String yaml) {
    pipeline.configure(TestPipeline.COLUMNS + "location: table\n" + yaml);
  }
}
