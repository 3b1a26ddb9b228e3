package restate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import restate.command.adopt.Adopt;
import restate.command.compact.Compact;
import restate.command.erase.Erase;
import restate.command.erase.ErasureRequest;
import restate.command.expire.Expire;
import restate.command.load.Load;
import restate.command.load.Reprocess;
import restate.command.load.Rollback;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.ledger.RetentionCutoffs;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.testing.Event;

/** Starts commands as cron or a person would, and checks that each exit 0 was true. */
record Operator(World world, Duration lockWait, Faults faults, IntConsumer exits) {
  void load() {
    List<FeedFile> waiting = world.landed();
    start(
        "load",
        Load.SPEC,
        context -> Load.landing(context, Optional.empty(), false),
        () -> checkDealtWith(waiting));
  }

  void reprocess(int first, int last, boolean dropMissing) {
    PeriodRange range = new PeriodRange(period(first), period(last));
    List<FeedFile> waiting =
        world.landed().stream().filter(file -> range.contains(period(file.period()))).toList();
    Reprocess.Request request =
        new Reprocess.Request(
            range,
            Optional.empty(),
            Optional.of(dropMissing ? Reprocess.Missing.DROP : Reprocess.Missing.KEEP),
            false,
            false);
    start(
        "reprocess " + range + " --missing " + request.missing().orElseThrow(),
        Reprocess.SPEC,
        context -> Reprocess.perform(context, request),
        () -> checkDealtWith(waiting));
  }

  void rollback(int index, Optional<Integer> toVersion) {
    PeriodId period = period(index);
    int present = Math.max(world.model().versions(period).size() - 1, 0);
    start(
        "rollback " + period + toVersion.map(number -> " --to-version " + number).orElse(""),
        Rollback.SPEC,
        context -> Rollback.perform(context, period, toVersion),
        () ->
            toVersion.ifPresent(
                number -> {
                  List<Set<FeedFile>> versions = world.model().versions(period);
                  assertThat(versions.subList(present, versions.size()))
                      .as("the contents since the rollback began")
                      .contains(versions.get(number - 1));
                }));
  }

  void erase(String id) {

    Optional<ErasureRequest> request =
        Optional.of(
            ErasureRequest.of("id", List.of(id), Optional.empty(), ErasureRequest.Case.EXACT));
    start(
        "erase " + id,
        Erase.SPEC,
        context -> new Erase().execute(context, request),
        () -> assertThat(world.model().isErased(id)).isTrue());
  }

  void expire() {
    RetentionCutoffs before = world.model().cutoffs();
    start("expire", Expire.SPEC, Expire::perform, () -> world.table().checkExpired(before));
  }

  void compact(boolean all) {
    start(
        all ? "compact --all" : "compact",
        Compact.SPEC,
        context -> Compact.perform(context, all),
        () -> {});
  }

  void takeOver() {
    Adopt.Request request = new Adopt.Request(true, Optional.empty(), false);
    start(
        "adopt --take-over",
        Adopt.spec(true),
        context -> Adopt.perform(context, request),
        () -> {});
  }

  static PeriodId period(int index) {
    return new PeriodId(Event.period(index));
  }

  private void start(
      String commandLine, RunSpec spec, Consumer<RunContext> work, Runnable promise) {
    long entries = world.model().entries();
    world.start(
        commandLine,
        spec,
        work,
        lockWait,
        faults,
        status -> {
          world.checkBetweenRuns();
          // A command with nothing to do does not connect, and so cannot know that its ledger is
          // stale.
          if (status == 0 && !world.isLedgerStale()) {
            assertThat(world.model().hasChangeBegunBefore(entries))
                .as("an older change is unfinished at exit 0")
                .isFalse();
            promise.run();
          }
          exits.accept(status);
        });
  }

  /** A file that is rewritten while the command runs is left pending, for the next run. */
  private void checkDealtWith(List<FeedFile> files) {
    assertThat(files)
        .as("the files that had landed before the command")
        .allMatch(file -> world.model().hasDealtWith(file) || !world.landed().contains(file));
  }
}
