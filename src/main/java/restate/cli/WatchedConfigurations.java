package restate.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;
import restate.command.load.Round;
import restate.command.load.watch.Configurations;
import restate.command.load.watch.Watcher;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.model.TableName;
import restate.report.RunReport;

/** Gives a {@link Watcher} the tables of the command line, and prints what is news. */
final class WatchedConfigurations implements Configurations {
  private static final Logger LOG = LoggerFactory.getLogger(WatchedConfigurations.class);

  private final LoadCommand command;
  private final Restate restate;
  private final Output output;

  /** The configuration file, unless there is a folder of them. */
  private final Optional<String> single;

  /** The paragraphs of each file's standing failure. */
  private final Map<String, List<String>> reported = new HashMap<>();

  private @Nullable TableName loading;

  /** Fails if there is nothing to watch, since that is a mistake in the command. */
  WatchedConfigurations(LoadCommand command, Restate restate, Output output) {
    this.command = command;
    this.restate = restate;
    this.output = output;
    if (restate.fleet().isPresent()) {
      single = Optional.empty();
    } else {
      TableContext table = restate.tableContext();
      if (table.upstream().isEmpty()) {
        table.settings().requireLanding();
      }
      single = Optional.of(restate.application().place().toString());
    }
  }

  Optional<Failure> watch() {
    LOG.info("Watching {}.", Wording.count(files().size(), "table"));
    try (MDC.MDCCloseable once = MDC.putCloseable(Logging.ONCE_KEY, "")) {
      new Watcher(this).run();
    }
    return restate.isCancelled() ? Optional.of(Failures.stopped(null)) : Optional.empty();
  }

  @Override
  public List<String> files() {
    try {
      List<String> files =
          single
              .map(List::of)
              .or(() -> restate.fleet().map(Fleet::files))
              .orElseThrow(
                  () -> new Failure(ErrorCode.CONFIG, "The folder of configurations is gone."));
      reported.keySet().retainAll(files);
      return files;
    } catch (Failure e) {
      LOG.warn("{}", e.getMessage());
      return List.of();
    }
  }

  @Override
  public Path path(String file) {
    return restate.path(file);
  }

  @Override
  public Optional<Failure> withTable(String file, Supplier<Optional<Failure>> work) {
    if (single.isPresent()) {
      return Failures.caught(work);
    }
    try (MDC.MDCCloseable named = MDC.putCloseable(Fleet.LOG_KEY, Wording.printable(file))) {
      return restate.withTable(file, work);
    }
  }

  @Override
  public TableContext read() {
    return restate.tableContext();
  }

  @Override
  public RunReport load(TableContext table, Round round) {
    loading = table.settings().name();
    return command.load(restate, command.runner(table, Duration.ZERO), Optional.of(round));
  }

  @Override
  public void ended(String file, Optional<RunReport> report, Optional<Failure> failure) {
    if (failure.filter(found -> found.code() == ErrorCode.LOCKED).isPresent()) {
      LOG.warn(
          "{}: {}",
          Wording.printable(file),
          failure.get().getMessage().lines().findFirst().orElseThrow());
      return;
    }
    List<String> problems =
        failure.map(found -> Splitter.on("\n\n").splitToList(found.getMessage())).orElse(List.of());
    List<String> before = reported.getOrDefault(file, List.of());
    reported.put(file, problems);
    if (problems.equals(before) && report.map(one -> one.summary().run()).isEmpty()) {
      return;
    }
    if (output.isJson()) {
      Optional<WritingCommand.TableReport> result =
          report.map(one -> new WritingCommand.TableReport(requireNonNull(loading), one.summary()));
      output.stream().print(Output.ofTable(file, result, failure) + "\n");
    } else {
      report.ifPresent(one -> command.printTurn(file, requireNonNull(loading), one, output));
    }
    problems.stream()
        .filter(problem -> !before.contains(problem))
        .forEach(problem -> output.remark(Wording.printable(file) + ": " + problem));
    failure.ifPresent(found -> output.trace(found, restate.verbose));
    if (problems.isEmpty() && !before.isEmpty()) {
      output.remark(Wording.printable(file) + ": The load succeeds again.");
    }
    output.flush();
  }

  @Override
  public boolean isStopping() {
    return restate.isFinishing();
  }
}
