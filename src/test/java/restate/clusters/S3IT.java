package restate.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.local.LocalHive;
import restate.model.PeriodId;
import restate.report.Progress;
import restate.storage.Location;
import restate.storage.Workers;
import restate.testing.ChildProcess;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.TestPipeline;

/** Landing, state, staging and the table on MinIO. */
@Tag("s3")
class S3IT {
  /** The requests of a load with nothing new, if landing has under a thousand files. */
  static final int IDLE_REQUESTS = 14;

  private static Minio minio;
  private static LocalHive hive;

  private final TestPipeline pipeline = TestPipeline.on(hive.start().url().text());
  private final RemoteSite site = minio.site(pipeline).withWarehouse();

  @BeforeAll
  static void start() {
    minio = new Minio();
    hive = minio.hive();
  }

  @AfterAll
  static void stop() throws IOException {
    hive.stop();
    minio.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"route: staged", "route: direct\nsource: {archive: move}"})
  void loadsReprocessesRollsBackAndErases(String way) {
    site.eraseOneDevice(
        site.configure(way + "\ndelta: {location: " + site.path("lake") + "}")
            .loadReprocessAndRollBack());
    pipeline.ok("doctor");
    assertThat(site.files("warehouse")).hasSameSizeAs(pipeline.partitions());
    assertThat(site.files("state/staging")).isEmpty();
  }

  @Test
  void filesLayoutServesItsOwnLocation() {
    site.configure(RemoteSite.OWN_FILES + "\nlocation: " + site.path("table"))
        .mergeAndReplace("table");
    assertThat(site.files("state/staging")).isEmpty();
  }

  @Test
  void loadsThatRaceLoadEachRowOnce() {
    List<Event> events = site.configure("route: direct").land(0, Event.of(0, 9, 1, 2));
    List<ChildProcess> runs = Stream.generate(() -> pipeline.start("load")).limit(3).toList();
    assertThat(runs.stream().map(run -> run.end().status())).contains(0).isSubsetOf(0, 5);
    assertThat(pipeline.ok("history").each("runs", "run")).containsExactly("1");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  void ofRivalsThatCreateOneObjectWithEqualBytesOnlyOneSucceeds() {
    ExecutorService rivals = Executors.newFixedThreadPool(8);
    for (int round = 0; round < 30; round++) {
      Location file = new Location(minio.bucket, site.path("race/" + round));
      assertThat(Workers.map(Collections.nCopies(8, file), one -> one.create(new byte[1]), rivals))
          .containsOnlyOnce(true);
    }
    rivals.shutdown();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void killedOrFrozenHolderLosesItsLockAndCannotUndoTheNextRun(boolean killed) throws IOException {
    site.configure("route: direct\nreplace: drop").land(0, Event.of(0, 9, 1, 2));
    pipeline.ok("load");
    site.land(0, Event.of(0, 5, 1, 3));
    try (FaultyProxy proxy = new FaultyProxy(hive.start().url().text())) {
      pipeline.with("RESTATE_URL", proxy.url());
      proxy.arm(FaultyProxy.Fault.HOLD, "DROP IF EXISTS");
      try (ChildProcess old = pipeline.start(RemoteSite.REPROCESS)) {
        proxy.awaitSprung();
        pipeline.run("load").exits(5).says("process " + old.pid());
        old.signal(killed ? "KILL" : "STOP");
        List<Event> newer = site.land(0, Event.of(0, 7, 1, 2, 4));
        pipeline.ok("reprocess", "--process-time", "2017011200", "--lock-wait", "2m");
        old.signal("CONT");
        proxy.release();
        assertThat(old.end().status()).isIn(killed ? List.of(137) : List.of(4, 5));
        pipeline.expect(Map.of(0, newer));
        pipeline.ok("verify");
      }
    }
  }

  @Test
  void crashAtEachStepIsFinishedByTheNextLoad() {
    site.configure("route: direct\nsource: {archive: move}");
    Map<Integer, List<Event>> table = new HashMap<>();
    for (Progress.Step step : EnumSet.range(Progress.Step.ARCHIVE, Progress.Step.CLEAR_LANDING)) {
      int index = table.size();
      table.put(index, site.land(index, Event.of(index, 4, 1, 2)));
      Crash.at(pipeline, step, 1, "load");
      pipeline.ok("load");
    }
    pipeline.expect(table);
    assertThat(site.files("landing")).isEmpty();
    assertThat(site.files("warehouse")).hasSameSizeAs(pipeline.partitions());
  }

  @Test
  void idleLoadCostsOnlyTheListingMoreWithOverAThousandFilesAndLedgerEntries() {
    site.configure("route: direct");
    List<Event> events = Event.of(0, 1_050, 1);
    Workers.map(
        IntStream.range(0, events.size()).boxed().toList(),
        at -> {
          site.write(
              "landing/host-" + at % 40 + "/2017011200-" + at + ".txt",
              Event.tsv(List.of(events.get(at))).getBytes(UTF_8));
          return at;
        });
    site.write("landing/_temporary/2017011200-9999.txt", Event.tsv(events).getBytes(UTF_8));
    Ledger ledger = Ledger.open(new Location(minio.bucket, site.path("state")), List.of());
    IntStream.range(0, 1_100)
        .forEach(any -> ledger.append(new Entry.Lifted(new PeriodId("2017011200"))));
    pipeline.ok("load");
    pipeline.expect(Map.of(0, events));

    assertThat(
            minio.relay.requestsDuring(
                () -> assertThat(pipeline.ok("load").each("periods", "outcome")).isEmpty()))
        .hasSizeBetween(2, IDLE_REQUESTS + 1);
  }

  @Test
  void fileThatIsUploadedAndCopiedInPartsIsArchivedWhole() {
    String rows = Event.tsv(Event.of(0, 10_000, 1, 2));
    site.configure("route: direct")
        .write("landing/2017011200-1.txt", rows.repeat(260).getBytes(UTF_8));
    assertThat(260L * rows.length()).as("past fs.s3a.multipart.threshold").isGreaterThan(128 << 20);
    assertThat(pipeline.start("load", "--json").end().exits(0).each("periods", "rows"))
        .containsExactly("2600000");
    pipeline.ok("verify");
  }
}
