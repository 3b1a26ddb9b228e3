package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CheckReturnValue;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import restate.report.Progress;

/** Ends a command at a step boundary, past every handler of failures. */
public final class Crash extends Error {
  /** Runs the command until the step comes up for the given time, and fails if it never does. */
  public static void at(TestPipeline pipeline, Progress.Step step, int occurrence, String... args) {
    assertThat(ifReached(pipeline, step, occurrence, args))
        .as("%s comes up %d times in %s", step, occurrence, List.of(args))
        .isTrue();
  }

  /**
   * For sweeps, in which some steps do not come up. The command must then succeed. Answers whether
   * it crashed.
   */
  @CheckReturnValue
  public static boolean ifReached(
      TestPipeline pipeline, Progress.Step step, int occurrence, String... args) {
    AtomicInteger seen = new AtomicInteger();
    try {
      pipeline
          .run(
              (reached, subject) -> {
                if (reached == step && seen.incrementAndGet() == occurrence) {
                  throw new Crash();
                }
              },
              args)
          .exits(0);
      return false;
    } catch (Crash expected) {
      return true;
    }
  }

  /**
   * Runs it with {@code --json}, past that many of the boundaries between statements for rollups.
   * Empty if it crashed.
   */
  public static Optional<CommandResult> inRollups(
      TestPipeline pipeline, int statements, String... args) {
    AtomicInteger sent = new AtomicInteger();
    try {
      return Optional.of(
          pipeline
              .run(
                  (reached, subject) -> {
                    boolean between =
                        reached == Progress.Step.PUBLISH || reached == Progress.Step.COUNT;
                    if (subject.startsWith("rollup")
                        && between
                        && sent.getAndIncrement() == statements) {
                      throw new Crash();
                    }
                  },
                  Stream.concat(Stream.of(args), Stream.of("--json")).toArray(String[]::new))
              .exits(0));
    } catch (Crash expected) {
      return Optional.empty();
    }
  }

  /**
   * Runs it past that many steps of an export: it reads, writes, is about to commit, and has
   * committed. The command must succeed if there are no more.
   */
  public static void inExport(TestPipeline pipeline, int steps, String... args) {
    AtomicInteger seen = new AtomicInteger();
    try {
      pipeline
          .run(
              (reached, subject) -> {
                if (subject.startsWith("export") && seen.getAndIncrement() == steps) {
                  throw new Crash();
                }
              },
              args)
          .exits(0);
    } catch (Crash expected) {
      assertThat(pipeline.ok("status").each("exports", "behind")).contains("true");
    }
  }
}
