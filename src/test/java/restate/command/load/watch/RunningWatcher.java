package restate.command.load.watch;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import restate.cli.Restate;
import restate.report.Progress;
import restate.storage.Json;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** {@code load --watch --json} on a thread of this JVM. */
final class RunningWatcher implements AutoCloseable {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final List<String> read = new CopyOnWriteArrayList<>();
  private final Restate restate;
  private final CompletableFuture<Integer> status;

  RunningWatcher(TestPipeline site, String... flags) {
    this(site, false, flags);
  }

  /** With {@code stopsAtOnce}, it is asked to stop when it begins to read its first period. */
  RunningWatcher(TestPipeline site, boolean stopsAtOnce, String... flags) {
    restate = site.newRestate(out, err, (step, subject) -> step(step, subject, stopsAtOnce));
    String[] args =
        Stream.concat(Stream.of("load", "--watch", "--json"), Stream.of(flags))
            .toArray(String[]::new);
    status =
        CompletableFuture.supplyAsync(
            () -> restate.execute(args), work -> new Thread(work, "watcher").start());
  }

  /** Returns the periods that it has read, once for each time. */
  List<String> read() {
    return read;
  }

  List<JsonNode> reports() {
    String whole = out.toString();
    return whole
        .substring(0, whole.lastIndexOf('\n') + 1)
        .lines()
        .map(line -> TestFiles.unchecked(() -> Json.MAPPER.readTree(line)))
        .toList();
  }

  /** Waits for a report in which some period has been loaded with this many rows. */
  void awaitRows(int rows) {
    await(
        rows + " rows are loaded",
        () ->
            reports().stream()
                .flatMap(report -> report.path("periods").valueStream())
                .anyMatch(period -> period.get("rows").asInt() == rows));
  }

  void awaitMessage(String text) {
    await("it says " + text, () -> err.toString().contains(text));
  }

  CommandResult end() {
    return new CommandResult(status.join(), out.toString(), err.toString());
  }

  CommandResult stop() {
    restate.finishBatch();
    return end().exits(0);
  }

  @Override
  public void close() {
    restate.finishBatch();
    status.join();
  }

  private void await(String what, BooleanSupplier condition) {
    TestFiles.await(what, () -> status.isDone() || condition.getAsBoolean());
    assertThat(status).as("%s%n%s", what, err).isNotDone();
  }

  private void step(Progress.Step step, String subject, boolean stops) {
    if (step == Progress.Step.READ) {
      read.add(subject);
      if (stops) {
        restate.finishBatch();
      }
    }
  }
}
