package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs restate's real commands, kernel, lock and ledger over an in-memory Hive, store and clock.
 * {@code -Dschedules=N} runs more, and {@code -Dseed=S} replays one. A failure prints its whole
 * schedule.
 */
class SimulationIT {
  private static final int SCHEDULES = Integer.getInteger("schedules", 15);

  @ParameterizedTest
  @EnumSource
  void tableEqualsTheModelAndEveryExitZeroIsTrue(SimulatedTable table) {
    Long replay = Long.getLong("seed");
    List<String> failures =
        (replay == null ? LongStream.range(0, SCHEDULES) : LongStream.of(replay))
            .mapToObj(seed -> failure(table, seed, Sabotage.NONE))
            .flatMap(Optional::stream)
            .limit(Integer.getInteger("failures", 1))
            .toList();
    assertThat(failures).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void seedGivesTheSameScheduleEveryTime(SimulatedTable table) {
    for (long seed = 0; seed < 2; seed++) {
      assertThat(trace(table, seed)).isEqualTo(trace(table, seed)).hasSizeGreaterThan(10);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "STAGED, NO_FENCE",
    "BOTH_ROUTES, NO_FENCE",
    "FILES, STALE_LISTING",
    "STAGED, NO_POSITION",
    "FILES, NO_POSITION"
  })
  void missingGuardIsFound(SimulatedTable table, Sabotage sabotage) {
    OptionalLong seed =
        LongStream.range(0, 3_000)
            .filter(one -> failure(table, one, sabotage).isPresent())
            .findFirst();

    assertThat(seed).isPresent();
    assertThat(failure(table, seed.orElseThrow(), Sabotage.NONE))
        .as("the same seed with the guard")
        .isEmpty();
  }

  private static Optional<String> failure(SimulatedTable table, long seed, Sabotage sabotage) {
    return new Schedule(seed, table::settings, sabotage)
        .failureOf(Schedule::run)
        .map(trace -> "On " + table + ". Replay with -Dseed=" + seed + "\n" + trace);
  }

  /** Ledger checksums differ between runs, since each ledger has a random id. */
  private static List<String> trace(SimulatedTable table, long seed) {
    Schedule schedule = new Schedule(seed, table::settings, Sabotage.NONE);
    schedule.run();
    return schedule.trace().stream()
        .map(line -> line.replaceAll("\\([0-9a-f]+\\).*|\\.draft-\\S+", ""))
        .toList();
  }
}
