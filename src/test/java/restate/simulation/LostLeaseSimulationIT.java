package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.testing.TestFiles;
import restate.testing.TestSettings;

/** Freezes a load at each of its steps, while another run takes the lease and the same files. */
class LostLeaseSimulationIT {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource
  void loadThatWakesRemovesNothingFromTheArchiveOrTheTable(RouteName route) {
    TestFiles.write(
        folder.resolve("restate.yaml"),
        "table: events\nlanding: mem://store/landing\nstate: mem://store/state\ncolumns: {id: string, event_time: timestamp, k: string}\nroute: "
            + route);
    TableSettings settings = TestSettings.read(folder).table();
    int step = 1;
    while (isFrozenAt(step, settings)) {
      step++;
    }
    assertThat(step).as("the steps of a load").isGreaterThan(30);
  }

  private static boolean isFrozenAt(int step, TableSettings settings) {
    Scheduler scheduler = new Scheduler(0);
    World world =
        new World(scheduler, new MemoryStore(scheduler::now), settings, Sabotage.NONE, List.of());
    Schedule schedule = new Schedule(scheduler, world);
    AtomicInteger rival = new AtomicInteger(-1);
    try {
      schedule.land(0);
      schedule.runAlone(Operator::load);
      schedule.land(0);
      new Operator(world, PATIENCE, Faults.at(step, Faults.Kind.LONG_FREEZE), any -> {}).load();
      scheduler.after(
          10_000,
          () -> new Operator(world, PATIENCE, Faults.NONE, rival::set).reprocess(0, 0, false));
      scheduler.runUntilQuiet();
      assertThat(rival).hasValue(0);
      world.checkTable();
      world.checkArchive();
      return scheduler.trace().stream().anyMatch(line -> line.endsWith("wakes"));
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(String.join("\n", scheduler.trace()) + "\n" + e, e);
    } finally {
      scheduler.killAll();
    }
  }
}
