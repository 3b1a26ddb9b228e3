package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.LockGap;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * Random sequences of commands, crashes, gaps in the lock and restored backups, against a model.
 * Every sequence has every kind of move. More: {@code -Dseeds=20}.
 */
class ModelIT {
  private static final List<Integer> PERIODS = List.of(0, 1, LockGap.LATE_PERIOD);
  private static final List<Integer> ONE_BATCH = List.of(0, 1);
  private static final List<Progress.Step> STEPS =
      List.copyOf(EnumSet.range(Progress.Step.ARCHIVE, Progress.Step.COMMIT));

  private TestPipeline pipeline;
  private final Map<Integer, TableModel> models = Maps.toMap(PERIODS, index -> new TableModel());
  private final List<String> log = new ArrayList<>();
  private Random random;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void tableInMemoryFollowsTheModel(int seed) {
    follow(TestPipeline.inMemory(), seed, "");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("slow")
  void tableFollowsTheModel(int seed) {
    follow(TestPipeline.create(), seed, seed % 3 == 0 ? "route: staged" : "route: direct");
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("slow")
  void acidTableFollowsTheModel(int seed) {
    follow(TestPipeline.create(), seed, "layout: acid");
  }

  private void follow(TestPipeline site, int seed, String way) {
    pipeline = site;
    random = new Random(seed);
    List<Runnable> moves = new ArrayList<>(List.of(this::giveWay, this::restoreBackup));
    for (int round = 0; round < 3; round++) {
      moves.addAll(List.of(this::load, this::reprocess, this::rollBack));
    }
    Collections.shuffle(moves, random);
    pipeline.configure(TestPipeline.COLUMNS + way);
    try {
      PERIODS.forEach(this::landNewFile);
      pipeline.ok("load");
      models.values().forEach(TableModel::takeLanding);
      for (Runnable move : moves) {
        pipeline.configure(
            TestPipeline.COLUMNS + way + "\nreplace: " + pick(List.of("drop", "overwrite")));
        move.run();
        expect();
      }
      pipeline.ok("verify", "--deep");
    } catch (AssertionError | CompletionException e) {
      throw new AssertionError("After " + String.join("\n", log), e);
    }
  }

  private void load() {
    List<Integer> periods = landSomething();
    List<TableModel> unchanged =
        periods.stream().map(models::get).filter(model -> !model.hasChangedFile()).toList();
    String[] args = {"load", "--process-time", range(periods)};
    if (unchanged.size() < periods.size()) {
      log.add(String.join(" ", args));
      pipeline.run(args).exits(3);
      unchanged.forEach(TableModel::takeLanding);
    } else if (run(args)) {
      unchanged.forEach(TableModel::takeLanding);
    }
  }

  private void reprocess() {
    List<Integer> periods = landSomething();
    if (run("reprocess", "--process-time", range(periods), "--missing", "keep")) {
      periods.forEach(index -> models.get(index).takeLanding());
    }
  }

  /** After a crash the operator runs it again, whether or not cron's load has come in between. */
  private void rollBack() {
    List<Integer> candidates =
        PERIODS.stream().filter(index -> models.get(index).canRollBack()).toList();
    if (candidates.isEmpty()) {
      reprocess();
      return;
    }
    int index = pick(candidates);
    String[] args = {"rollback", "--process-time", Event.period(index)};
    if (crashed(args).isPresent()) {
      if (random.nextBoolean()) {
        finish();
      }
      pipeline.ok(args);
    }
    models.get(index).rollBack();
  }

  /** A straggler lands and is loaded between two batches of a reprocess. */
  private void giveWay() {
    TableModel late = models.get(LockGap.LATE_PERIOD);
    LockGap.landEmptyFiles(pipeline, ONE_BATCH.size(), "1.txt");
    log.add("reprocess of all, which gives way");
    LockGap.during(
            pipeline,
            () -> {
              landNewFile(LockGap.LATE_PERIOD);
              pipeline.ok(
                  late.hasChangedFile()
                      ? new String[] {
                        "reprocess",
                        "--process-time",
                        Event.period(LockGap.LATE_PERIOD),
                        "--missing",
                        "keep",
                        "--lock-wait",
                        "5m"
                      }
                      : new String[] {
                        "load",
                        "--process-time",
                        Event.period(LockGap.LATE_PERIOD),
                        "--lock-wait",
                        "5m"
                      });
              late.takeLanding();
            },
            "reprocess",
            "--process-time",
            range(PERIODS),
            "--missing",
            "drop")
        .exits(0);
    models.values().forEach(TableModel::takeLandingAlone);
  }

  /** The backup lacks a straggler or a correction, whose file may be lost with the newer state. */
  private void restoreBackup() {
    int index = pick(PERIODS);
    TableModel model = models.get(index);
    String[] reprocess = {"reprocess", "--process-time", Event.period(index), "--missing", "keep"};
    log.add("back up");
    pipeline.backUpState();
    boolean straggler = random.nextBoolean();
    String name = straggler ? landNewFile(index) : land(index, pick(model.names()));
    pipeline.ok(reprocess);
    model.takeLanding();
    if (straggler) {
      TestFiles.delete(pipeline.path("landing/" + name));
      model.lose(name);
    }
    log.add("restore");
    pipeline.restoreState();
    landNewFile(index);
    pipeline.run("load", "--process-time", Event.period(index)).exits(2);
    takeOver();
    expect();
    model.forgetEarlierVersions();
    pipeline.ok("load", "--process-time", Event.period(index));
    model.takeLanding();
  }

  /**
   * A file that has waited since before the table's last change is put aside, as the refusal says.
   */
  private void takeOver() {
    CommandResult first = pipeline.run("adopt", "--take-over");
    if (first.status() == 0) {
      return;
    }
    first.exits(3).says("restate skip");
    Map<String, String> aside = new HashMap<>();
    for (Path file : TestFiles.files(pipeline.path("landing"))) {
      String name = String.valueOf(file.getFileName());
      if (first.err().contains(name)) {
        aside.put(name, TestFiles.read(file));
        TestFiles.delete(file);
      }
    }
    assertThat(aside).as(first.err()).isNotEmpty();
    takeOver();
    aside.forEach(pipeline::land);
  }

  /** Answers the periods for the next command: one, or several that share a batch. */
  private List<Integer> landSomething() {
    List<Integer> periods = random.nextBoolean() ? ONE_BATCH : List.of(pick(PERIODS));
    for (int index : periods) {
      if (random.nextInt(3) == 0) {
        land(index, pick(models.get(index).names()));
      } else {
        landNewFile(index);
      }
    }
    return periods;
  }

  @CanIgnoreReturnValue
  private String landNewFile(int index) {
    return land(index, Event.period(index) + "-" + log.size() + ".txt");
  }

  @CanIgnoreReturnValue
  private String land(int index, String name) {
    List<Event> events =
        Event.of(index, log.size() + 1, 1 + random.nextInt(4), 1 + random.nextInt(4));
    log.add("land " + name);
    pipeline.land(name, Event.tsv(events));
    models.get(index).land(name, events);
    return name;
  }

  /** Answers whether the command counts, as it does from its intent on, whoever finishes it. */
  private boolean run(String... args) {
    Optional<Progress.Step> crash = crashed(args);
    crash.ifPresent(step -> finish());
    return crash.map(step -> step.compareTo(Progress.Step.INTENT) > 0).orElse(true);
  }

  /** Runs the command, half the time with a crash. Empty if it succeeded. */
  private Optional<Progress.Step> crashed(String... args) {
    if (random.nextBoolean()) {
      log.add(String.join(" ", args));
      pipeline.ok(args);
      return Optional.empty();
    }
    Progress.Step step = pick(STEPS);
    int occurrence = step == Progress.Step.PUBLISH ? 1 + random.nextInt(2) : 1;
    log.add(String.join(" ", args) + ", crashing at " + step + " " + occurrence);
    return Crash.ifReached(pipeline, step, occurrence, args) ? Optional.of(step) : Optional.empty();
  }

  /** Runs a writing command that has nothing of its own to do. */
  private void finish() {
    log.add("finish");
    pipeline.ok("load", "--process-time", Event.period(LockGap.LATE_PERIOD + 1));
  }

  private void expect() {
    pipeline.expect(Maps.transformValues(models, TableModel::rows));
  }

  private static String range(List<Integer> periods) {
    return Event.period(periods.get(0)) + ".." + Event.period(Iterables.getLast(periods));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
