package restate.command.load.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.commit.lock.LockHolder;
import restate.commit.lock.TableLock;
import restate.error.Pause;
import restate.extension.TableContext;
import restate.platform.Platform;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

class WatchIT {
  private static final String BAD = "d\tPLAY-START\t2017-01-12T01:00:00Z\tmany\t1\n";
  private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2017-01-13T00:00:00Z"));

  private final TestPipeline site = TestPipeline.inMemory();

  @Test
  void loadsWhatIsThereAndWhatLandsInNewFolders() {
    List<Event> first = deliver(site, 0, 3);
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitRows(3);
      List<Event> second = Event.of(1, 4, 0);
      deliver(site, "a/b/" + name(1), Event.tsv(second));
      watcher.awaitRows(4);

      assertThat(watcher.stop().err()).isEmpty();
      assertThat(watcher.reports())
          .extracting(report -> report.get("table").asText() + " " + report.get("run"))
          .containsExactly("default." + site.table() + " 1", "default." + site.table() + " 2");
      site.expect(Map.of(0, first, 1, second));
    }
  }

  @Test
  void refusedFileIsReadAndReportedOnceUntilItIsMended() {
    deliver(site, name(1), BAD);
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitMessage("was refused");
      deliver(site, 2, 5);
      watcher.awaitRows(5);
      assertThat(watcher.read()).containsExactly(Event.period(1), Event.period(2));
      assertThat(watcher.reports().get(1).at("/error/code").asText()).isEqualTo("input-refused");
      assertThat(site.ok("rejects", "--process-time", Event.period(1)).out()).contains("many");

      deliver(site, 1, 6);
      watcher.awaitRows(6);
      assertThat(watcher.stop().err()).containsOnlyOnce("was refused").contains("succeeds again");
    }
  }

  @Test
  void restOfAPeriodIsLoadedOnceItsBadFileIsSkipped() {
    deliver(site, 1, 3);
    deliver(site, Event.period(1) + "-2.txt", BAD);
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitMessage("was refused");
      site.ok("skip", Event.period(1) + "-2.txt", "--reason", "junk", "--lock-wait", "1m");
      watcher.awaitRows(3);
    }
  }

  @Test
  void ledgerIsFollowedOnlyWhileASkipCouldEndARefusal() {
    deliver(site, name(1), BAD);
    site.run("load").exits(3);
    TableContext table =
        site.newRestate(new StringWriter(), new StringWriter(), (step, subject) -> {})
            .tableContext();
    Path ledger = table.ledgers().folder().onDisk().orElseThrow();
    Arrivals arrivals = new Arrivals(table);

    arrivals.look();
    assertThat(arrivals.folders()).contains(ledger);

    site.ok("skip", name(1), "--reason", "junk");
    assertThat(arrivals.look().needsLoad()).isTrue();
    assertThat(arrivals.folders()).doesNotContain(ledger);
  }

  @Test
  void refusalIsLiftedOnceItsFileIsGone() {
    deliver(site, name(1), BAD);
    deliver(site, "2017023110-1.txt", Event.tsv(Event.of(0, 2, 0)));
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitMessage("Period 2017023110 was refused");
      TestFiles.files(site.path("landing")).forEach(TestFiles::delete);
      watcher.awaitMessage("succeeds again");
    }
  }

  @Test
  void fileThatHasJustChangedOrIsOpenIsLeftAlone() throws IOException {
    site.at("2017-01-13T00:00:00.500Z");
    Path young = deliver(site, name(0), Event.tsv(Event.of(0, 2, 0)));
    Path open = site.path("landing/" + name(1));
    try (Writer writer = Files.newBufferedWriter(open, UTF_8)) {
      writer.append(Event.tsv(Event.of(1, 3, 0))).flush();
      Files.setLastModifiedTime(open, FileTime.fromMillis(0));
      Files.setLastModifiedTime(
          site.land(name(2), Event.tsv(Event.of(2, 4, 0))), FileTime.fromMillis(0));
      try (RunningWatcher watcher = new RunningWatcher(site)) {
        watcher.awaitRows(4);
        assertThat(watcher.reports().get(0).findValuesAsText("file")).contains(name(0), name(1));
        assertThat(watcher.read()).containsExactly(Event.period(2));

        writer.close();
        watcher.awaitRows(3);
        Files.setLastModifiedTime(young, FileTime.fromMillis(0));
        watcher.awaitRows(2);
      }
    }
  }

  @Test
  void moveLeavesARecentFileForAWriterThatHasOnlyPaused() {
    site.configure(TestPipeline.COLUMNS + "source: {archive: move}");
    deliver(site, 1, 2);
    Path paused = site.land(name(0), Event.tsv(Event.of(0, 3, 0)));
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitRows(3);
      assertThat(TestFiles.files(site.path("landing"))).containsExactly(paused);

      TestFiles.write(paused, TestFiles.read(paused) + Event.tsv(Event.of(0, 4, 1)));
      watcher.awaitRows(7);
    }
  }

  @Test
  void timeAloneMakesASettlingFileDue() {
    site.configure(TestPipeline.COLUMNS + "source: {settle: 2s}").land(0, Event.of(0, 3, 0));
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitRows(3);
    }
  }

  @Test
  void outlivesAMissingLandingFolderAndAHeldLock() {
    TestFiles.delete(site.path("landing"));
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitMessage("There is no folder");
      try (TableLock held =
          TableLock.acquire(
              TestLocations.of(site.path("state")),
              LockHolder.here("erase", Instant.EPOCH),
              Duration.ofMinutes(1),
              Platform.system(Clock.systemUTC()))) {
        deliver(site, 0, 3);
        Pause.sleep(Duration.ofMillis(1200));
        assertThat(watcher.read()).isEmpty();
      }
      watcher.awaitRows(3);
      assertThat(watcher.stop().err()).containsOnlyOnce("There is no folder");
    }
  }

  @Test
  void followsAFolderOfConfigurations() {
    deliver(site, 0, 3);
    configure("a", "colums: {}");
    configure("b", TestPipeline.COLUMNS);
    try (RunningWatcher watcher = new RunningWatcher(site, "--config", "feeds")) {
      watcher.awaitRows(3);
      TestFiles.delete(site.path("feeds/b.yaml"));
      configure("a", TestPipeline.COLUMNS);
      configure("c", TestPipeline.COLUMNS);
      TestFiles.await("both are loaded", () -> watcher.reports().size() == 4);
      deliver(site, 1, 4);
      TestFiles.await("both are loaded again", () -> watcher.reports().size() == 6);

      assertThat(watcher.stop().err()).containsOnlyOnce("colums");
      assertThat(watcher.reports())
          .extracting(report -> report.get("config").asText().charAt("feeds/".length()))
          .containsExactlyInAnyOrder('a', 'b', 'a', 'c', 'a', 'c');
    }
  }

  @Test
  void readsAChangedFileThatTheConfigurationExtends() {
    TestFiles.write(site.path("_base.yaml"), TestPipeline.COLUMNS);
    site.configure("extends: _base.yaml");
    deliver(site, 0, 3);
    try (RunningWatcher watcher = new RunningWatcher(site)) {
      watcher.awaitRows(3);
      TestFiles.write(site.path("_base.yaml"), TestPipeline.COLUMNS + "grain: week");

      watcher.awaitMessage("_base.yaml, line 2: grain cannot be");
    }
  }

  @Test
  void mirrorFollowsItsPrimary() {
    deliver(site, 0, 3);
    site.ok("load");
    TestPipeline mirror = site.neighbour().configure("mirror: {of: " + site.path("state") + "}");
    try (RunningWatcher watcher = new RunningWatcher(mirror)) {
      watcher.awaitRows(3);
      deliver(site, 1, 4);
      site.ok("load");
      watcher.awaitRows(4);
    }
  }

  @Test
  void stopCommitsWhatIsBegunAndLeavesTheRest() {
    Map<Integer, List<Event>> periods = new HashMap<>();
    IntStream.range(0, 8).forEach(index -> periods.put(index, deliver(site, index, 3)));
    try (RunningWatcher watcher = new RunningWatcher(site, true)) {
      CommandResult stopped = watcher.end().exits(0);

      assertThat(stopped.each("periods", "outcome")).containsOnly("loaded").hasSizeLessThan(8);
      assertThat(stopped.texts("unfinished")).isEmpty();
    }
    site.ok("load");
    site.expect(periods);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--dry-run",
        "--force --reason why",
        "--lock-wait 1m",
        "--process-time 2017011200",
        "file.txt",
        "--config missing.yaml"
      })
  void mistakeInTheCommandExitsAtOnce(String flags) {
    site.run(("load --watch " + flags).split(" ")).exits(2);
  }

  private void configure(String name, String yaml) {
    TestFiles.write(
        site.path("feeds/" + name + ".yaml"),
        "table: " + name + "\nlanding: ../landing\nstate: ../state-" + name + "\n" + yaml);
  }

  private static String name(int period) {
    return Event.period(period) + "-1.txt";
  }

  @CanIgnoreReturnValue
  private static List<Event> deliver(TestPipeline site, int period, int rows) {
    List<Event> events = Event.of(period, rows, 0);
    deliver(site, name(period), Event.tsv(events));
    return events;
  }

  /** Moves in a file that was finished long ago, so that the watcher need not wait for it. */
  @CanIgnoreReturnValue
  private static Path deliver(TestPipeline site, String name, String text) {
    Path target = site.path("landing/" + name);
    Path draft = TestFiles.write(site.path("draft"), text);
    return TestFiles.unchecked(
        () -> {
          Files.createDirectories(target.getParent());
          Files.setLastModifiedTime(draft, LONG_AGO);
          return Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        });
  }
}
