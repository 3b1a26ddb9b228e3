package restate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.commit.lock.LockHolder;
import restate.commit.lock.TableLock;
import restate.platform.Platform;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** {@code load} on a folder of tables. */
class FleetIT {
  private final TestPipeline fleet = TestPipeline.create();

  @Test
  @Tag("slow")
  void badFileBadConfigurationAndHeldLockStopNoOtherTable() {
    add("a", "").land("2017011200-1.txt", "broken\n");
    TestFiles.write(fleet.path("feeds/b.yaml"), "table: [");
    TestPipeline locked = add("c", "");
    TestPipeline last = add("d", "");
    List<Event> held = locked.land(0, Event.of(0, 3, 1));
    List<Event> events = last.land(0, Event.of(0, 4, 1));
    TableLock lock =
        TableLock.acquire(
            TestLocations.of(locked.path("state")),
            LockHolder.here("load", Instant.EPOCH),
            Duration.ZERO,
            Platform.system(Clock.systemUTC()));

    CommandResult load =
        fleet
            .json("load", "--config", "feeds")
            .exits(3)
            .says(
                "feeds/a.yaml: Period 2017011200 was refused",
                "feeds/c.yaml: Another run holds the lock");
    assertThat(
            load.json().get("tables").valueStream().map(table -> table.at("/error/code").asText()))
        .containsExactly("input-refused", "config", "locked", "");
    assertThat(load.json().at("/tables/3/table").asText()).isEqualTo("default." + last.table());
    last.expect(Map.of(0, events));

    // The lock is freed only once the later table is being loaded, so its turn cannot wait for the
    // lock.
    last.land(1, Event.of(1, 2, 1));
    fleet
        .run(
            (step, subject) -> {
              if (subject.equals("2017011201")) {
                lock.close();
              }
            },
            "load",
            "--config",
            "feeds",
            "--lock-wait",
            "1m")
        .exits(3);
    locked.expect(Map.of(0, held));
  }

  @Test
  void connectionIsPassedOnOnlyAsItWasAndAfterSuccess() throws IOException {
    try (FaultyProxy proxy = new FaultyProxy(SharedHive.url())) {
      List<TestPipeline> tables =
          List.of(
              add("a", ""),
              add("b", ""),
              add("c", ""),
              add("d", "hive: {settings: {hive.exec.parallel: false}}"),
              add("e", ""));
      tables.forEach(table -> table.land(0, Event.of(0, 3, 1)));
      tables.get(1).land("2017011201-1.txt", "broken\n");
      fleet.with("RESTATE_URL", proxy.url()).run("load", "--config", "feeds").exits(3);

      assertThat(proxy.connections()).as("a and b, c and e, and d").isEqualTo(3);
      tables.get(4).expect(Map.of(0, Event.of(0, 3, 1)));
    }
  }

  private TestPipeline add(String name, String yaml) {
    TestPipeline table =
        new TestPipeline(fleet.path(name))
            .with("RESTATE_URL", SharedHive.url())
            .configure(TestPipeline.COLUMNS + "route: direct\n" + yaml);
    TestFiles.write(
        fleet.path("feeds/" + name + ".yaml"),
        TestFiles.read(table.path("restate.yaml"))
            .replaceAll("(landing|state): ", "$0../" + name + "/"));
    return table;
  }
}
