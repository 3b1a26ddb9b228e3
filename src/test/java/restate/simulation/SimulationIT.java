package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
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

  @ParameterizedTest
  @EnumSource
  void tableEqualsTheModelAndEveryExitZeroIsTrue(SimulatedTable table) {

    List<String> failures =
        Effort.seeds(25)
            .mapToObj(
                seed ->
                    failure(
                        table,
                        seed,
                        Sabotage.NONE,
                        seed % 10 == 9 ? Schedule::backfill : Schedule::run))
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
    "STAGED, NO_POSITION",
    "DIRECT, NO_POSITION",
    "FILES, NO_POSITION"
  })
  void missingGuardIsFound(SimulatedTable table, Sabotage sabotage) {
    checkFound(table, sabotage, Schedule::run);
  }

  @ParameterizedTest
  @EnumSource(names = {"STAGED", "DIRECT"})
  void staleListingIsFound(SimulatedTable table) {
    checkFound(table, Sabotage.STALE_LISTING, Schedule::backfill);
  }

  private static void checkFound(SimulatedTable table, Sabotage sabotage, Consumer<Schedule> play) {
    OptionalLong seed =
        LongStream.range(0, 3_000)
            .filter(one -> failure(table, one, sabotage, play).isPresent())
            .findFirst();

    assertThat(seed).isPresent();
    assertThat(failure(table, seed.orElseThrow(), Sabotage.NONE, play))
        .as("the same seed with the guard")
        .isEmpty();
  }

  private static Optional<String> failure(
      SimulatedTable table, long seed, Sabotage sabotage, Consumer<Schedule> play) {
    return new Schedule(seed, table::settings, sabotage)
        .failureOf(play)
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
