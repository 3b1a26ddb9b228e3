package restate.simulation;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.config.TableSettings;

/**
 * A command on an Iceberg table whose files mix periods. A successor starts as soon as the command
 * meets its fault.
 */
enum IcebergScenario implements EveryStep.Play {
  FIRST_LOAD,
  STRAGGLER,
  CORRECTION,
  ROLLBACK,
  COMPACTION,
  EXPIRY,
  ERASURE;

  List<TableSettings> settings(UnreliableCatalog.Swap swap) {
    return IcebergUnderTest.settings(swap, this == EXPIRY ? "retention: {table: 1h}" : "");
  }

  @Override
  public void run(Schedule schedule, Faults faults) {
    World world = schedule.world();
    Scheduler scheduler = schedule.scheduler();
    FeedFile first = schedule.land(0);
    schedule.land(1);
    if (this != FIRST_LOAD) {
      schedule.succeed(Operator::load);
      world.iceberg().compactByOtherEngine();
    }
    Consumer<Operator> command = prepare(schedule, first);
    Duration patience = Duration.ofMinutes(10);
    Operator successor = new Operator(world, patience, Faults.NONE, any -> {});
    scheduler.afterNextFault(() -> scheduler.after(0, () -> successor.reprocess(0, 0, false)));
    command.accept(new Operator(world, patience, faults, any -> {}));
    scheduler.runUntilQuiet();
    schedule.finish();
  }

  private Consumer<Operator> prepare(Schedule schedule, FeedFile first) {
    if (this == CORRECTION) {
      schedule.world().land(first.corrected());
    } else if (this == STRAGGLER) {
      schedule.land(0);
    } else if (this == ROLLBACK || this == COMPACTION) {
      for (int stragglers = 0; stragglers < 2; stragglers++) {
        schedule.land(0);
        schedule.succeed(Operator::load);
      }
    }
    return switch (this) {
      case FIRST_LOAD, STRAGGLER -> Operator::load;
      case CORRECTION -> operator -> operator.reprocess(0, 0, false);
      case ROLLBACK -> operator -> operator.rollback(0, Optional.of(1));
      case COMPACTION -> operator -> operator.compact(true);
      case EXPIRY -> Operator::expire;
      case ERASURE -> operator -> operator.erase(first.rows().get(0).id());
    };
  }
}
