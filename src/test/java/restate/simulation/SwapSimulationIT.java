package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import restate.command.load.Load;

/**
 * Gives a command each kind of fault at each step that changes the table. A successor takes over at
 * once, and may meet a fault of its own while it settles what the first has left.
 */
class SwapSimulationIT {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  @ParameterizedTest
  @EnumSource
  void noRowIsLostOrDoubled(SwapScenario scenario) {
    for (Faults.Kind kind : Faults.Kind.values()) {
      everyStep(scenario, kind).check(Faults.Kind.values().length, 3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "NO_FENCE, DROP_OF_HIVES_FILES, DELAY",
    "NO_NOTE, COMPACTION, KILL",
    "SOURCE_STAYS, CORRECTION_OF_MERGED, LONG_FREEZE",
    "ALL_SEEM_LANDED, CORRECTION_OF_MERGED, KILL",
    "UNFENCED_REMOVAL, OVERWRITE_OF_HIVES_FILES, LONG_FREEZE"
  })
  void missingGuardIsFound(Sabotage sabotage, SwapScenario scenario, Faults.Kind kind) {
    everyStep(scenario, kind).checkFinds(sabotage);
  }

  /** The run goes on with its other period, or tries the two one by one, in the same folder. */
  @ParameterizedTest
  @EnumSource(names = {"STAGED", "FILES"})
  void firstLoadThatFailsAnywhereIsFinishedByTheNext(SimulatedTable table) {
    EveryStep.Play play =
        (schedule, faults) -> {
          schedule.land(0);
          schedule.land(1);
          new Operator(schedule.world(), PATIENCE, faults, any -> {}).load();
          schedule.scheduler().runUntilQuiet();
          schedule.finish();
        };
    new EveryStep(
            table.settings("unique: {key: k, within: 1h}"),
            Faults.Kind.REFUSAL,
            Faults.Step.CHANGE,
            play)
        .check(1, 30);
  }

  @Test
  void userWhoMayNotAnalyzeCanStillLoad() {
    Schedule schedule = new Schedule(0, any -> SimulatedTable.FILES.settings(""), Sabotage.NONE);
    World world = schedule.world();
    AtomicInteger status = new AtomicInteger(-1);
    FeedFile file = schedule.land(0);
    world.hive().server().deny("ANALYZE");

    world.start(
        "load",
        Load.SPEC,
        context -> Load.landing(context, Optional.empty(), false),
        PATIENCE,
        Faults.NONE,
        status::set);
    schedule.scheduler().runUntilQuiet();

    assertThat(status).hasValue(0);
    assertThat(world.model().hasDealtWith(file)).isTrue();
    world.checkTable();
  }

  private static EveryStep everyStep(SwapScenario scenario, Faults.Kind kind) {
    return new EveryStep(
        scenario.settings(),
        kind,
        Faults.Step.TABLE_CHANGE,
        (schedule, faults) -> play(schedule, scenario, faults));
  }

  private static void play(Schedule schedule, SwapScenario scenario, Faults faults) {
    Scheduler scheduler = schedule.scheduler();
    World world = schedule.world();
    scenario.prepare(schedule);
    scheduler.afterNextFault(
        () -> {
          scheduler.after(0, () -> takeOver(schedule));
          if (faults.atStep().containsValue(Faults.Kind.LONG_FREEZE)) {
            scheduler.after(120_000, () -> correctAgain(schedule));
          }
        });
    scenario.start(new Operator(world, PATIENCE, faults, any -> {}));
    scheduler.runUntilQuiet();
    world.checkBetweenRuns();
    schedule.finish();
  }

  private static void takeOver(Schedule schedule) {
    Random random = schedule.scheduler().random();
    List<Faults.Kind> kinds = List.of(Faults.Kind.values());
    Faults.Kind kind = kinds.get(random.nextInt(kinds.size()));
    Faults faults =
        random.nextBoolean()
            ? Faults.NONE
            : Faults.at(1 + random.nextInt(6), kind).counting(Faults.Step.TABLE_CHANGE);
    schedule.takeRoute(random.nextInt(4) == 0 ? 0 : 1);
    new Operator(schedule.world(), PATIENCE, faults, any -> {}).load();
  }

  private static void correctAgain(Schedule schedule) {
    World world = schedule.world();
    schedule.takeRoute(1);
    world.land(new FeedFile(0, 0, 4));
    new Operator(world, PATIENCE, Faults.NONE, any -> {}).reprocess(0, 1, false);
  }
}
