package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import restate.config.TableSettings;

/** Runs the real export and the real mirror in the simulation. {@code -Dseed=S} replays one. */
class CopiesSimulationIT {

  @Test
  void copiesShowOnlyCommittedRunsAndEveryExitZeroIsTrue() {

    for (long seed : Effort.seeds(15).toArray()) {
      run(
          seed,
          schedule -> {
            schedule.race();
            return true;
          });
    }
  }

  @Test
  void killAtEveryStepIsMendedByTheNextRun() {
    AtomicInteger step = new AtomicInteger(1);
    while (run(0, schedule -> schedule.killAt(step.get()))) {
      step.incrementAndGet();
    }
    assertThat(step).as("the changes that the longest command makes").hasValueGreaterThan(30);
  }

  @CanIgnoreReturnValue
  private boolean run(long seed, Predicate<CopiesSchedule> scenario) {
    String unique = seed % 2 == 0 ? "" : "unique: {key: k, within: 2h}\n";
    TableSettings primary =
        settings(
            unique
                + "state: mem://store/state\nrollups: {files: {window: fixed 1h, measures: {n: count(*)}, export: {url: '"
                + CopiesSchedule.DATABASE
                + "'}}}");
    TableSettings mirror =
        settings(
            unique
                + "state: mem://store/mirror\nreplace: overwrite\nmirror: {of: 'mem://store/state'}");
    try (CopiesSchedule schedule = new CopiesSchedule(seed, primary, mirror)) {
      try {
        return scenario.test(schedule);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError(
            "Replay with -Dseed=" + seed + "\n" + String.join("\n", schedule.trace()) + "\n" + e,
            e);
      }
    }
  }

  private static TableSettings settings(String yaml) {
    return SimulatedTable.read("retention: {table: 4h}\n" + yaml);
  }
}
