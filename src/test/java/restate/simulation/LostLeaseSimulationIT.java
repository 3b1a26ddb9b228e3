package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Freezes a load at each of its steps, while another run takes the lease and the same files. */
class LostLeaseSimulationIT {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  @ParameterizedTest
  @EnumSource(names = {"STAGED", "DIRECT", "FILES"})
  void loadThatWakesRemovesNothingFromTheArchiveOrTheTable(SimulatedTable table) {
    new EveryStep(
            table.settings(""),
            Faults.Kind.LONG_FREEZE,
            Faults.Step.ANY,
            LostLeaseSimulationIT::play)
        .check(5, 30);
  }

  /** The rival has loaded the file by then, so no later run would clear that period's drafts. */
  @Test
  void loadThatWakesLeavesNoCopyOfAnErasedValue() {
    EveryStep.Play play =
        (schedule, faults) -> {
          schedule.land(1);
          schedule.succeed(Operator::load);
          schedule.succeed(operator -> operator.erase(new FeedFile(0, 2, 0).rows().get(0).id()));
          play(schedule, faults);
          assertThat(schedule.world().model().erasedIds()).hasSize(1);
          schedule.world().checkErased();
        };
    new EveryStep(
            SimulatedTable.STAGED.settings(""), Faults.Kind.LONG_FREEZE, Faults.Step.ANY, play)
        .check(5, 30);
  }

  private static void play(Schedule schedule, Faults faults) {
    World world = schedule.world();
    AtomicInteger rival = new AtomicInteger(-1);
    schedule.land(0);
    schedule.succeed(Operator::load);
    schedule.land(0);
    new Operator(world, PATIENCE, faults, any -> {}).load();
    schedule
        .scheduler()
        .after(
            10_000,
            () -> new Operator(world, PATIENCE, Faults.NONE, rival::set).reprocess(0, 0, false));
    schedule.scheduler().runUntilQuiet();

    assertThat(rival).hasValue(0);
    world.checkBetweenRuns();
    world.checkArchive();
  }
}
