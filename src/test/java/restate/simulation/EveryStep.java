package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import restate.config.TableSettings;

/** Plays one history again and again, with a fault at one step of its command after another. */
record EveryStep(List<TableSettings> settings, Faults.Kind kind, Faults.Step counted, Play play) {
  private static final int MOST_ROUNDS = 20;

  /** A history, which gives these faults to one command. */
  interface Play {
    void run(Schedule schedule, Faults faults);
  }

  /**
   * Fails if a play does, or if the command has no more steps than are expected of it.
   *
   * @param stride how many steps apart the faults are, except in a long run
   */
  void check(int stride, int leastSteps) {
    for (int round = 0; round < Effort.rounds(); round++) {
      int apart = Effort.stride(stride);
      // Each kind of fault starts at another step.
      int step = 1 + Math.floorMod(kind.compareTo(Faults.Kind.KILL), apart);
      while (passes(playAt(step, round, Sabotage.NONE)).metFault()) {
        step += apart;
      }
      assertThat(step).as("the command's steps").isGreaterThan(leastSteps);
    }
  }

  /** Fails unless this sabotage loses or doubles a row in some play, which passes without it. */
  void checkFinds(Sabotage sabotage) {
    checkFinds(sabotage, ProtocolModel.ROWS);
  }

  /** Does the same for the check that has this name. */
  void checkFinds(Sabotage sabotage, String check) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
      boolean metFault = true;
      for (int step = 1; metFault; step++) {
        Outcome outcome = playAt(step, round, sabotage);
        if (outcome.failure().filter(trace -> trace.contains(check)).isPresent()) {
          assertThat(playAt(step, round, Sabotage.NONE).failure()).as("with the guard").isEmpty();
          return;
        }
        metFault = outcome.metFault();
      }
    }
    throw new AssertionError("With " + sabotage + ", this never fails: " + check);
  }

  private record Outcome(boolean metFault, Optional<String> failure) {}

  private static Outcome passes(Outcome outcome) {
    if (outcome.failure().isPresent()) {
      throw new AssertionError(outcome.failure().get());
    }
    return outcome;
  }

  private Outcome playAt(int step, int round, Sabotage sabotage) {
    Faults faults = Faults.at(step, kind).counting(counted);
    Schedule schedule =
        new Schedule(Objects.hash(round, kind.name(), step), any -> settings, sabotage);
    Optional<String> failure = schedule.failureOf(own -> play.run(own, faults));
    return new Outcome(
        schedule.scheduler().hasMetFault(), failure.map(trace -> "With " + faults + "\n" + trace));
  }
}
