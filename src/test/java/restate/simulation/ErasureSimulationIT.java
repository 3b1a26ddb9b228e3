package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.config.TableSettings;
import restate.testing.TestFiles;
import restate.testing.TestSettings;

/** Kills an erasure at each of its steps. {@link SimulationIT} has erasures in its races too. */
class ErasureSimulationIT {
  @TempDir Path folder;

  @Test
  void nextLoadFinishesItAndNoOtherRowIsLost() {
    TestFiles.write(
        folder.resolve("restate.yaml"),
        "table: events\nlanding: mem://store/landing\nstate: mem://store/state\ncolumns: {id: string, event_time: timestamp, k: string}\nunique: {key: k, within: 2h}");
    TableSettings settings = TestSettings.read(folder).table();
    int step = 1;
    while (isKilledAt(step, settings)) {
      step++;
    }
    assertThat(step).as("the steps of an erasure").isGreaterThan(100);
  }

  private static boolean isKilledAt(int step, TableSettings settings) {
    Scheduler scheduler = new Scheduler(0);
    World world =
        new World(scheduler, new MemoryStore(scheduler::now), settings, Sabotage.NONE, List.of());
    Schedule schedule = new Schedule(scheduler, world);
    AtomicBoolean killed = new AtomicBoolean(true);
    try {
      String id = schedule.land(0).rows().get(0).id();
      schedule.land(1);
      schedule.runAlone(Operator::load);
      new Operator(
              world,
              Duration.ofMinutes(10),
              Faults.at(step, Faults.Kind.KILL),
              status -> killed.set(status != 0))
          .erase(id);
      scheduler.runUntilQuiet();
      assertThat(schedule.runAlone(Operator::load)).isZero();
      world.checkErased();
      assertThat(killed.get() || world.model().isErased(id)).isTrue();
      return killed.get();
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(String.join("\n", scheduler.trace()) + "\n" + e, e);
    } finally {
      scheduler.killAll();
    }
  }
}
