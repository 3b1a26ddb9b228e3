package restate.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.CommandRunner;
import restate.command.load.Load;
import restate.command.load.Round;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.TableContext;
import restate.extension.Upstream;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.EVERYDAY)
@Command(
    name = "load",
    description = {
      "Loads every new landing file or, on a mirror, every new version.",
      "It is idempotent, so schedule it as often as you like. A late file adds its rows"
          + " to its period exactly once. A period with bad input is refused and keeps what it"
          + " had, and the other periods are loaded."
    },
    footer = {
      "restate load",
      "restate load --process-time 2017011100..2017011123",
      "restate load export.csv --process-time 2017011203",
      "restate load --watch"
    })
final class LoadCommand extends WritingCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description = "Only this period, or this range.")
  private @Nullable String processTime;

  @Parameters(paramLabel = "FILE", description = "Files of any name, to load into period P.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--force",
      description =
          "Accepts a period that fails an expectation or has a column that turned null, or"
              + " takes off a mask. It needs --reason.")
  private boolean force;

  @Option(
      names = "--watch",
      description =
          "Keeps running, and loads files as they land. On SIGTERM it finishes its batch and exits 0."
              + " With --json, each report is one line.")
  private boolean watch;

  @Override
  Optional<Failure> runChecked(Restate restate, Output output) {
    if (!watch) {
      return super.runChecked(restate, output);
    }
    if (force || processTime != null || !files.isEmpty() || isDryOrWaiting()) {
      throw new Failure(
          ErrorCode.USAGE,
          "--watch cannot go with FILE, --process-time, --force, --dry-run or --lock-wait.\nRun such a load on its own, with --lock-wait if a watcher is running.");
    }
    return new WatchedConfigurations(this, restate, output).watch();
  }

  @Override
  boolean takesManyTables() {
    return files.isEmpty();
  }

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    return load(restate, runner, Optional.empty());
  }

  RunReport load(Restate restate, CommandRunner runner, Optional<Round> round) {
    if (force) {
      requireReason("--force");
    }
    TableContext table = runner.tableContext();
    Optional<Upstream> upstream = table.upstream();
    if (files.isEmpty() && upstream.isPresent()) {
      CommandRunner following = runner.with(upstream.get().refreshedSettings());
      Optional<PeriodRange> range =
          PeriodOption.rangeIfGiven(following.tableContext(), processTime);
      return following.run(Load.fromUpstream(), context -> upstream.get().load(context, range));
    }
    if (files.isEmpty()) {
      Optional<PeriodRange> range = PeriodOption.rangeIfGiven(table, processTime);
      table.settings().requireLanding();
      return runner.run(
          Load.SPEC.forcing(force).watching(round.isPresent()),
          context -> Load.landing(context, range, force, round));
    }
    if (processTime == null) {
      throw new Failure(
          ErrorCode.USAGE, "Say which period these files belong to: --process-time P");
    }
    PeriodId period = PeriodOption.one(table, processTime);
    List<Address> addresses = files.stream().map(file -> restate.address("FILE", file)).toList();
    return runner.run(
        Load.SPEC.forcing(force), context -> Load.files(context, period, addresses, force));
  }
}
