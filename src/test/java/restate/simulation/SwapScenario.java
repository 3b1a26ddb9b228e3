package restate.simulation;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import restate.config.TableSettings;

/** A table in a known state, and a command that changes its files. */
enum SwapScenario {
  STRAGGLER(SimulatedTable.FILES, "", schedule -> schedule.land(0), Operator::load),
  CORRECTION(SimulatedTable.FILES, "", SwapScenario::correct, SwapScenario::reprocess),
  COMPACTION(SimulatedTable.FILES, "", schedule -> {}, operator -> operator.compact(true)),
  CORRECTION_OF_MERGED(
      SimulatedTable.FILES,
      "",
      schedule -> {
        compact(schedule);
        correct(schedule);
      },
      SwapScenario::reprocess),
  ROLLBACK_OF_MERGED(
      SimulatedTable.FILES,
      "",
      schedule -> {
        schedule.land(0);
        schedule.succeed(Operator::load);
        compact(schedule);
      },
      operator -> operator.rollback(0, Optional.of(1))),
  ERASURE_OF_MERGED(
      SimulatedTable.FILES,
      "",
      SwapScenario::compact,
      operator -> operator.erase(new FeedFile(0, 0, 0).rows().get(0).id())),
  EXPIRY(
      SimulatedTable.FILES,
      "retention: {table: 1h}",
      schedule -> {
        schedule.land(3);
        schedule.succeed(Operator::load);
      },
      Operator::expire),
  /** Here and below, the files that go have a name that Hive gives again. */
  OVERWRITE_OF_HIVES_FILES(
      SimulatedTable.BOTH_ROUTES,
      "replace: overwrite",
      SwapScenario::correct,
      SwapScenario::reprocess),
  DROP_OF_HIVES_FILES(
      SimulatedTable.BOTH_ROUTES,
      "replace: drop\n" + SimulatedTable.OWN_KEYS,
      SwapScenario::correct,
      SwapScenario::reprocess),
  COMPACTION_OF_HIVES_FILES(
      SimulatedTable.BOTH_ROUTES,
      "",
      schedule -> {
        schedule.land(0);
        schedule.succeed(Operator::load);
      },
      operator -> operator.compact(true)),
  PARTITIONS_ELSEWHERE(
      SimulatedTable.DIRECT,
      "replace: overwrite",
      schedule -> {
        schedule.world().hive().checks().moveElsewhere(Operator.period(0));
        correct(schedule);
      },
      SwapScenario::reprocess);

  private final SimulatedTable table;
  private final String yaml;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Consumer<Schedule> preparation;

  @SuppressWarnings("ImmutableEnumChecker")
  private final Consumer<Operator> command;

  SwapScenario(
      SimulatedTable table,
      String yaml,
      Consumer<Schedule> preparation,
      Consumer<Operator> command) {
    this.table = table;
    this.yaml = yaml;
    this.preparation = preparation;
    this.command = command;
  }

  List<TableSettings> settings() {
    return table.settings(yaml);
  }

  /**
   * Loads two periods that have rows with the same keys, on the staged route if the table takes it,
   * and then prepares.
   */
  void prepare(Schedule schedule) {
    schedule.land(0);
    schedule.land(1);
    schedule.land(1);
    schedule.land(1);
    schedule.takeRoute(1);
    schedule.succeed(Operator::load);
    schedule.world().hive().checks().shareWithAnotherJob();
    schedule.takeRoute(0);
    preparation.accept(schedule);
  }

  void start(Operator operator) {
    command.accept(operator);
  }

  private static void correct(Schedule schedule) {
    schedule.world().land(new FeedFile(0, 0, 1));
  }

  private static void compact(Schedule schedule) {
    schedule.succeed(operator -> operator.compact(true));
  }

  private static void reprocess(Operator operator) {
    operator.reprocess(0, 0, false);
  }
}
