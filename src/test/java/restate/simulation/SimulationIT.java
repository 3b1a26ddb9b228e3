package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.testing.TestFiles;
import restate.testing.TestSettings;

/**
 * Runs restate's real commands, kernel, lock and ledger over an in-memory Hive, store and clock.
 * {@code -Dschedules=N} runs more, and {@code -Dseed=S} replays one. A failure prints its whole
 * schedule.
 */
class SimulationIT {
  private static final int SCHEDULES = Integer.getInteger("schedules", 150);

  @TempDir static Path folder;
  private static final Map<RouteName, List<TableSettings>> SETTINGS =
      new EnumMap<>(RouteName.class);

  @BeforeAll
  static void configure() {
    for (RouteName route : RouteName.values()) {
      SETTINGS.put(
          route,
          Stream.of(
                  "drop",
                  "overwrite",
                  "drop\nunique: {key: k, within: 2h}",
                  "overwrite\nunique: {key: k, within: 1h}")
              .map(replace -> settings(replace + "\nroute: " + route))
              .toList());
    }
  }

  @ParameterizedTest
  @EnumSource
  void tableEqualsTheModelAndEveryExitZeroIsTrue(RouteName route) {
    Long replay = Long.getLong("seed");
    List<String> failures =
        (replay == null ? LongStream.range(0, SCHEDULES) : LongStream.of(replay))
            .mapToObj(seed -> failure(route, seed, Sabotage.NONE))
            .flatMap(Optional::stream)
            .limit(Integer.getInteger("failures", 1))
            .toList();
    assertThat(failures).isEmpty();
  }

  @Test
  void erasureThatWakesToFindItsDraftGoneFailsCleanly() {
    assertThat(failure(RouteName.STAGED, 403, Sabotage.NONE)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(longs = {3242, 8501})
  void periodThatFailsAfterItsRowsAreStagedStaysOutOfTheTable(long seed) {
    assertThat(failure(RouteName.STAGED, seed, Sabotage.NONE)).isEmpty();
  }

  @Test
  void seedGivesTheSameScheduleEveryTime() {
    for (long seed = 0; seed < 10; seed++) {
      assertThat(trace(seed)).isEqualTo(trace(seed)).hasSizeGreaterThan(10);
    }
  }

  @ParameterizedTest
  @MethodSource("guards")
  void missingGuardIsFound(RouteName route, Sabotage sabotage) {
    OptionalLong seed =
        LongStream.range(0, 3_000)
            .filter(one -> failure(route, one, sabotage).isPresent())
            .findFirst();

    assertThat(seed).isPresent();
    assertThat(failure(route, seed.orElseThrow(), Sabotage.NONE))
        .as("the same seed with the guard")
        .isEmpty();
  }

  static Stream<Arguments> guards() {
    return Stream.of(RouteName.values())
        .flatMap(
            route ->
                Stream.of(Sabotage.values())
                    .filter(sabotage -> sabotage != Sabotage.NONE)
                    .map(sabotage -> Arguments.of(route, sabotage)));
  }

  private static Optional<String> failure(RouteName route, long seed, Sabotage sabotage) {
    Schedule schedule = new Schedule(seed, SETTINGS.get(route), sabotage);
    try {
      schedule.run();
      return Optional.empty();
    } catch (AssertionError | RuntimeException e) {
      return Optional.of(
          "On the route "
              + route
              + ". Replay with -Dseed="
              + seed
              + "\n"
              + String.join("\n", schedule.trace())
              + "\n"
              + (e instanceof AssertionError
                  ? e.getMessage()
                  : Throwables.getStackTraceAsString(e)));
    }
  }

  /** Ledger checksums differ between runs, since each ledger has a random id. */
  private static List<String> trace(long seed) {
    Schedule schedule =
        new Schedule(
            seed, SETTINGS.get(seed % 2 == 0 ? RouteName.STAGED : RouteName.DIRECT), Sabotage.NONE);
    schedule.run();
    return schedule.trace().stream()
        .map(line -> line.replaceAll("\\([0-9a-f]+\\).*|\\.draft-\\S+", ""))
        .toList();
  }

  private static TableSettings settings(String replace) {
    TestFiles.write(
        folder.resolve("restate.yaml"),
        """
        table: events
        landing: mem://store/landing
        state: mem://store/state
        columns: {id: string, event_time: timestamp, k: string}
        retention: {table: 4h}
        replace:\s"""
            + replace);
    return TestSettings.read(folder).table();
  }
}
