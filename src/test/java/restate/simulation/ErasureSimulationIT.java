package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.config.TableSettings;

/** Stops an erasure at each of its changes. {@link SimulationIT} has erasures in its races too. */
class ErasureSimulationIT {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  @ParameterizedTest
  @CsvSource({"KILL, 1", "LONG_FREEZE, 3", "REFUSAL, 3"})
  void nextLoadFinishesItAndNoOtherRowIsLost(Faults.Kind kind, int stride) {
    List<TableSettings> settings = SimulatedTable.STAGED.settings("unique: {key: k, within: 2h}");
    new EveryStep(settings, kind, Faults.Step.CHANGE, ErasureSimulationIT::play).check(stride, 40);
  }

  private static void play(Schedule schedule, Faults faults) {
    World world = schedule.world();
    Scheduler scheduler = schedule.scheduler();
    String id = schedule.land(0).rows().get(0).id();
    schedule.land(1);
    schedule.succeed(Operator::load);
    scheduler.afterNextFault(
        () -> scheduler.after(0, new Operator(world, PATIENCE, Faults.NONE, any -> {})::load));
    new Operator(world, PATIENCE, faults, any -> {}).erase(id);
    scheduler.runUntilQuiet();

    schedule.succeed(Operator::load);
    world.checkErased();
    assertThat(scheduler.hasMetFault() || world.model().isErased(id)).isTrue();
  }
}
