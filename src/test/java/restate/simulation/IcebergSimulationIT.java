package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import restate.config.TableSettings;

/** Runs the real commands on an Iceberg table, in each kind of catalog. */
class IcebergSimulationIT {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  @ParameterizedTest
  @EnumSource
  void everySnapshotIsWholeAndEveryExitZeroIsTrue(UnreliableCatalog.Swap swap) {
    List<String> failures =
        Effort.seeds(2)
            .mapToObj(
                seed ->
                    schedule(swap, seed)
                        .failureOf(seed % 10 == 9 ? Schedule::backfill : Schedule::run)
                        .map(trace -> "On " + swap + ". Replay with -Dseed=" + seed + "\n" + trace))
            .flatMap(Optional::stream)
            .limit(Integer.getInteger("failures", 1))
            .toList();
    assertThat(failures).isEmpty();
  }

  @Test
  void seedGivesTheSameScheduleEveryTime() {
    Effort.seeds(1)
        .limit(20)
        .forEach(seed -> assertThat(trace(seed)).isEqualTo(trace(seed)).hasSizeGreaterThan(10));
  }

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  void commandMeetsAFaultAtEachStep(IcebergScenario scenario) {
    for (Faults.Kind kind :
        List.of(Faults.Kind.KILL, Faults.Kind.LONG_FREEZE, Faults.Kind.REFUSAL)) {
      UnreliableCatalog.Swap swap =
          kind == Faults.Kind.LONG_FREEZE
              ? UnreliableCatalog.Swap.REST
              : UnreliableCatalog.Swap.LOCATION;
      new EveryStep(scenario.settings(swap), kind, Faults.Step.TABLE_CHANGE, scenario).check(3, 3);
    }
    for (Faults.Kind kind : List.of(Faults.Kind.LOST_REPLY, Faults.Kind.DELAY)) {
      new EveryStep(
              scenario.settings(UnreliableCatalog.Swap.REST), kind, Faults.Step.COMMIT, scenario)
          .check(1, 1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void lostRunCannotCommitAfterATakeOver(UnreliableCatalog.Swap swap) {
    Effort.seeds(1)
        .mapToObj(
            seed ->
                new Schedule(
                        seed + swap.name().length(),
                        any -> IcebergUnderTest.settings(swap, ""),
                        Sabotage.NONE)
                    .failureOf(
                        own ->
                            takeOver(
                                own,
                                Faults.at(1 + (int) seed % 2, Faults.Kind.DELAY)
                                    .counting(Faults.Step.COMMIT)))
                    .map(trace -> "On " + swap + ". Replay with -Dseed=" + seed + "\n" + trace))
        .forEach(failure -> assertThat(failure).isEmpty());
  }

  @ParameterizedTest
  @CsvSource({
    "NO_FENCE, DELAY, " + IcebergChecks.NEEDED,
    "NO_LOCK_CHECK, LONG_FREEZE, " + CommitOrder.AFTER_FENCE,
    "NO_LOOK, LOST_REPLY, " + CommitOrder.TWICE,
    "DELETE_WHEN_UNKNOWN, LOST_REPLY, " + IcebergChecks.NEEDED
  })
  void missingGuardIsFound(Sabotage sabotage, Faults.Kind kind, String check) {
    new EveryStep(onRest(), kind, Faults.Step.COMMIT, IcebergScenario.CORRECTION)
        .checkFinds(sabotage, check);
  }

  @Test
  @Tag("slow")
  void takeOverWithoutASnapshotIsFound() {
    new EveryStep(onRest(), Faults.Kind.DELAY, Faults.Step.COMMIT, IcebergSimulationIT::takeOver)
        .checkFinds(Sabotage.BARE_PROPERTIES, CommitOrder.AFTER_FENCE);
  }

  /** The state folder is lost, or put back from a backup, while a load's request is on its way. */
  private static void takeOver(Schedule schedule, Faults faults) {
    World world = schedule.world();
    Scheduler scheduler = schedule.scheduler();
    IcebergUnderTest table = world.iceberg();
    schedule.land(0);
    schedule.succeed(Operator::load);
    Map<String, MemoryStore.Node> older = world.backUpState();
    schedule.land(1);
    schedule.succeed(Operator::load);
    Map<String, MemoryStore.Node> backup =
        List.of(Map.<String, MemoryStore.Node>of(), older, world.backUpState())
            .get(scheduler.random().nextInt(3));
    schedule.land(1);
    new Operator(world, PATIENCE, faults, any -> {}).load();
    scheduler.runUntilEnded();
    table.order().loseNotes();
    world.restoreState(backup, true);
    table.checks().loseLedger();

    AtomicInteger status = new AtomicInteger(-1);
    for (int tries = 0; tries < 4 && status.get() != 0; tries++) {
      Faults own = tries == 0 ? schedule.randomFaults() : Faults.NONE;
      new Operator(world, PATIENCE, own, status::set).takeOver();
      scheduler.runUntilEnded();
    }
    assertThat(status).as("the take-over").hasValue(0);
    table.order().noteTakeOver();
    scheduler.runUntilQuiet();

    schedule.land(2);
    schedule.succeed(Operator::load);
    assertThat(Iterables.concat(table.rows().values()))
        .as(ProtocolModel.ROWS)
        .containsExactlyInAnyOrderElementsOf(
            world.landed().stream()
                .flatMap(file -> file.rows().stream())
                .map(FeedFile.Row::id)
                .toList());
    table.checks().checkRejects(world.landed());
  }

  private static List<TableSettings> onRest() {
    return IcebergUnderTest.settings(UnreliableCatalog.Swap.REST, "");
  }

  /** The two kinds of catalog get different schedules. */
  private static Schedule schedule(UnreliableCatalog.Swap swap, long seed) {
    return new Schedule(
        swap == UnreliableCatalog.Swap.REST ? ~seed : seed,
        random ->
            IcebergUnderTest.settings(
                swap,
                (random.nextBoolean() ? "retention: {table: 2h}\n" : "retention: {table: 4h}\n")
                    + (random.nextInt(3) == 0 ? "partition-by: [k]\n" : "")
                    + (random.nextInt(3) == 0 ? "unique: {key: k, within: 2h}" : ""),
                1 + random.nextInt(2)),
        Sabotage.NONE);
  }

  /** Each ledger has a random id, and Iceberg gives its files random names. */
  private static List<String> trace(long seed) {
    Schedule schedule = schedule(UnreliableCatalog.Swap.LOCATION, seed);
    schedule.run();
    return schedule.trace().stream()
        .map(line -> line.replaceAll("\\([0-9a-f]+\\).*|\\.draft-\\S+|/warehouse/\\S+", ""))
        .toList();
  }
}
