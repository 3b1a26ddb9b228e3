package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.config.TableSettings;
import restate.testing.TestFiles;
import restate.testing.TestSettings;

/** Runs the real export and the real mirror in the simulation. {@code -Dseed=S} replays one. */
class CopiesSimulationIT {
  private static final int SCHEDULES = Integer.getInteger("schedules", 300) / 3;

  @TempDir Path folder;

  @Test
  void copiesShowOnlyCommittedRunsAndEveryExitZeroIsTrue() {
    Long replay = Long.getLong("seed");
    for (long seed :
        (replay == null ? LongStream.range(0, SCHEDULES) : LongStream.of(replay)).toArray()) {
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
    assertThat(step).as("the steps of the longest command").hasValueGreaterThan(100);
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

  private TableSettings settings(String yaml) {
    TestFiles.write(
        folder.resolve("restate.yaml"),
        "table: events\nlanding: mem://store/landing\ncolumns: {id: string, event_time: timestamp, k: string}\nretention: {table: 4h}\n"
            + yaml);
    return TestSettings.read(folder).table();
  }
}
