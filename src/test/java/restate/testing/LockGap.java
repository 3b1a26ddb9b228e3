package restate.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.report.Progress;

/** Has another run take the lock between the first two batches of a long one. */
public final class LockGap {
  /** The index of a period that is in the second batch, if all before it have something to do. */
  public static final int LATE_PERIOD = 49;

  private LockGap() {}

  /** Gives these periods something to do at next to no cost. */
  public static void landEmptyFiles(TestPipeline pipeline, int first, String suffix) {
    IntStream.range(first, LATE_PERIOD)
        .forEach(index -> pipeline.land(Event.period(index) + "-" + suffix, ""));
  }

  /**
   * The other's work must run a command with {@code --lock-wait}. It has ended when this returns.
   */
  public static CommandResult during(TestPipeline pipeline, Runnable other, String... command) {
    List<CompletableFuture<Void>> waiter = new ArrayList<>();
    CommandResult outcome =
        pipeline.run(
            (step, subject) -> {
              if (step == Progress.Step.COMMIT && waiter.isEmpty()) {
                waiter.add(CompletableFuture.runAsync(other, task -> new Thread(task).start()));
                TestFiles.await(
                    "it waits",
                    () ->
                        Files.exists(pipeline.path("state/lock/waiting"))
                            || waiter.get(0).isDone());
              }
            },
            Stream.concat(Stream.of(command), Stream.of("--json")).toArray(String[]::new));
    assertThat(waiter).as("the first batch is committed: %s", outcome).hasSize(1);
    waiter.get(0).join();
    return outcome;
  }
}
