package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.hash.Hashing;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import restate.config.TableSettings;
import restate.error.ErrorCode;

/** One seeded history of a table: rounds of racing commands with faults, and then a clean load. */
final class Schedule {
  private static final int PERIODS = 4;
  private static final int ROUNDS = 3;

  /**
   * A little more than a command that changes two periods takes, so that some faults never come.
   */
  private static final int USUAL_STEPS = 220;

  /** The same, for the steps that change the table. */
  private static final int USUAL_STEPS_ON_TABLE = 25;

  private final List<TableSettings> routes;
  private final Scheduler scheduler;
  private final Random random;
  private final World world;
  private int filesLanded;

  Schedule(long seed, Function<Random, List<TableSettings>> settings, Sabotage sabotage) {
    this.scheduler = new Scheduler(Hashing.murmur3_128().hashLong(seed).asLong());
    this.random = scheduler.random();
    this.routes = settings.apply(random);
    MemoryStore store = new MemoryStore(scheduler::now, random.nextInt(3) == 0);
    this.world = new World(scheduler, store, routes.get(0), sabotage, List.of());
  }

  Schedule(Scheduler scheduler, World world) {
    this.scheduler = scheduler;
    this.random = scheduler.random();
    this.world = world;
    this.routes = List.of(world.settings());
  }

  World world() {
    return world;
  }

  Scheduler scheduler() {
    return scheduler;
  }

  /** Has the commands that start from now on take one of the table's routes. */
  void takeRoute(int number) {
    world.configure(routes.get(number % routes.size()));
  }

  /** Plays a part of a schedule, and returns the whole trace if the protocol breaks a promise. */
  Optional<String> failureOf(Consumer<Schedule> play) {
    try {
      play.accept(this);
      return Optional.empty();
    } catch (AssertionError | RuntimeException e) {
      return Optional.of(
          String.join("\n", trace())
              + "\n"
              + (e instanceof AssertionError
                  ? e.getMessage()
                  : Throwables.getStackTraceAsString(e)));
    } finally {
      scheduler.killAll();
    }
  }

  List<String> trace() {
    return scheduler.trace();
  }

  /** Throws an {@link AssertionError} if the protocol breaks a promise. */
  void run() {
    run(window -> {});
  }

  /** The callback may start more at the beginning of each race, within so many milliseconds. */
  void run(IntConsumer eachRace) {
    try {
      IntStream.range(0, PERIODS).filter(period -> random.nextInt(5) > 0).forEach(this::land);
      for (int round = 0; round < ROUNDS; round++) {

        Map<String, MemoryStore.Node> backup = world.backUpState();
        int versions = world.model().versionCount();
        race(2 + random.nextInt(2), eachRace);
        if (world.model().versionCount() > versions && random.nextInt(4) == 0) {
          Map<String, MemoryStore.Node> newest = world.backUpState();
          world.restoreState(backup, true);
          race(1, eachRace);
          world.restoreState(newest, false);
        }
      }
      finish();
    } finally {
      scheduler.killAll();
    }
  }

  /** Plays a reprocess of every period, which lets in a load of files that land meanwhile. */
  void backfill() {
    IntStream.range(0, PERIODS).forEach(this::land);
    Duration patience = Duration.ofMinutes(10);
    new Operator(world, patience, Faults.NONE, status -> {}).reprocess(0, PERIODS - 1, true);
    scheduler.after(
        random.nextInt(8_000),
        () -> {
          land(random.nextInt(PERIODS));
          new Operator(world, patience, randomFaults(), status -> {}).load();
        });
    scheduler.runUntilQuiet();
    finish();
  }

  @CanIgnoreReturnValue
  FeedFile land(int period) {
    FeedFile file = new FeedFile(period, filesLanded++, 0, world.isIceberg());
    world.land(file);
    return file;
  }

  Faults randomFaults() {
    boolean onTable = random.nextBoolean();
    Map<Integer, Faults.Kind> atStep = new HashMap<>();
    for (Faults.Kind kind : Faults.Kind.values()) {
      if (random.nextInt(kind == Faults.Kind.KILL || kind == Faults.Kind.FREEZE ? 4 : 10) == 0) {
        atStep.put(1 + random.nextInt(onTable ? USUAL_STEPS_ON_TABLE : USUAL_STEPS), kind);
      }
    }
    return new Faults(
        atStep,
        onTable ? Faults.Step.TABLE_CHANGE : Faults.Step.ANY,
        random.nextInt(3) == 0 ? 0.25 : 0);
  }

  private void race(int commands, IntConsumer eachRace) {
    int window = random.nextBoolean() ? 4_000 : 40_000;
    world.table().shareWithOthers(window);
    eachRace.accept(window);
    for (int file = random.nextInt(4); file > 0; file--) {
      scheduler.after(random.nextInt(window), this::landOrCorrect);
    }
    for (int command = 0; command < commands; command++) {
      scheduler.after(random.nextInt(window), this::startCommand);
    }
    scheduler.runUntilQuiet();
    world.checkBetweenRuns();
  }

  private void landOrCorrect() {
    List<FeedFile> landed = world.landed();
    if (!landed.isEmpty() && random.nextInt(4) == 0) {
      FeedFile old = landed.get(random.nextInt(landed.size()));
      world.land(old.corrected());
    } else {
      land(random.nextInt(PERIODS));
    }
  }

  private void startCommand() {
    takeRoute(random.nextInt(routes.size()));
    Faults faults = randomFaults();
    Operator operator =
        new Operator(
            world, Duration.ofMinutes(random.nextInt(5) == 0 ? 0 : 10), faults, status -> {});
    int period = random.nextInt(PERIODS);
    int versions = world.model().versions(Operator.period(period)).size();
    int choice = random.nextInt(world.writesOwnFiles() ? 14 : 11);
    if (choice > 10) {
      operator.compact(choice > 11);
    } else if (choice < 2 && versions > 0) {
      operator.rollback(
          period,
          random.nextBoolean() ? Optional.empty() : Optional.of(1 + random.nextInt(versions)));
    } else if (choice == 2) {
      operator.expire();
    } else if (choice == 10 && !world.landed().isEmpty()) {
      operator.erase(
          world
              .landed()
              .get(random.nextInt(world.landed().size()))
              .rows()
              .get(random.nextInt(2))
              .id());
    } else if (choice == 3) {
      operator.reprocess(period, period, random.nextBoolean());
    } else if (choice == 4 || choice == 5) {
      operator.reprocess(0, PERIODS - 1, true);
    } else {
      operator.load();
    }
  }

  /**
   * Whatever has happened, a load without faults mends it. Only a corrected file needs a reprocess
   * first.
   */
  void finish() {
    int status = runAlone(Operator::load);
    if (status == ErrorCode.INPUT_REFUSED.exitStatus()) {
      assertThat(runAlone(operator -> operator.reprocess(0, PERIODS - 1, false)))
          .as("the last reprocess")
          .isZero();
      status = runAlone(Operator::load);
    }
    assertThat(status).as("the last load").isZero();
    world.checkErased();
    world.checkArchive();
    world.table().checkExpired(world.model().cutoffs());
    assertThat(world.model().isAtRest()).as("every change is finished").isTrue();
    takeRoute(0);
    if (world.writesOwnFiles()) {
      // A run with nothing to do does not look at the table, so only one that changes it tidies up.
      land(PERIODS);
      succeed(Operator::load);
      world.table().checkNothingIsLeft();
    }
  }

  /** A run with nothing to do does not look at the table, so only one that changes it tidies up. */
  void checkNextChangeLeavesNothing() {
    takeRoute(0);
    land(PERIODS);
    assertThat(runAlone(Operator::load)).as("the load of a new period").isZero();
    world.table().checkNothingIsLeft();
  }

  void succeed(Consumer<Operator> command) {
    assertThat(runAlone(command)).as("the status of a command without faults").isZero();
  }

  @CanIgnoreReturnValue
  int runAlone(Consumer<Operator> command) {
    AtomicInteger status = new AtomicInteger(-1);
    command.accept(new Operator(world, Duration.ofMinutes(10), Faults.NONE, status::set));
    scheduler.runUntilQuiet();
    return status.get();
  }
}
