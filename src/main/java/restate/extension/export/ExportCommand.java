package restate.extension.export;

import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.cli.CommandGroup;
import restate.cli.Restate;
import restate.cli.WritingCommand;
import restate.command.CommandRunner;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunSpec;
import restate.report.RunReport;
import restate.table.SqlEngine;

@CommandGroup(CommandGroup.Job.COPIES)
@Command(
    name = "export",
    description = "Repairs a rollup's copy in a serving database. Every load updates it.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {ExportCommand.SyncCommand.class, ExportCommand.ForgetCommand.class})
final class ExportCommand {

  @Command(
      name = "sync",
      description = {
        "Builds or repairs the serving table.",
        "It creates the table if it is missing, compares every row with the rollup, and"
            + " sends those that differ."
      },
      footer = "restate export sync plays")
  static final class SyncCommand extends WritingCommand {
    @Parameters(
        paramLabel = "NAME",
        description = "Rollups of the configuration. Default: all that have an export.")
    private List<String> names = new ArrayList<>();

    @Option(
        names = "--take-over",
        description = "Also replaces rows that another table's ledger has exported.")
    private boolean takeOver;

    @Override
    protected RunReport perform(Restate restate, CommandRunner runner) {
      SqlEngine.checkOffered(runner.tableContext().settings(), "An export");
      List<String> exported =
          ExportSettings.of(runner.tableContext().settings()).stream()
              .map(ExportSettings::rollup)
              .toList();
      if (exported.isEmpty()) {
        throw new Failure(
            ErrorCode.CONFIG,
            "No rollup has an export. Add this to one: export: {url: JDBC-URL, table: NAME}");
      }
      if (!exported.containsAll(names)) {
        throw new Failure(
            ErrorCode.USAGE, "Name a rollup that has an export: " + Wording.some(exported) + ".");
      }
      ExportSync.Task task = takeOver ? ExportSync.Task.TAKE_OVER : ExportSync.Task.REPAIR;
      return runner.run(
          RunSpec.changingTable("export sync"),
          context -> {
            for (String name : names.isEmpty() ? exported : names) {
              context.follower(ExportFollower.class).request(name, task);
            }
            context.replacer().finishInterrupted();
          });
    }
  }

  @Command(
      name = "forget",
      description = {
        "Records that you have dropped the tables of a rollup's former exports.",
        "erase then no longer tries to clean them."
      },
      footer = "restate export forget plays")
  static final class ForgetCommand extends WritingCommand {
    @Parameters(paramLabel = "NAME", description = "The rollup that was exported.")
    private String name = "";

    @Override
    protected RunReport perform(Restate restate, CommandRunner runner) {
      return runner.run(RunSpec.ledgerOnly("export forget"), context -> forget(context.run()));
    }

    private void forget(Run run) {
      List<ExportLedger.ExportEntry> former =
          ExportLedger.former(run.ledger(), ExportSettings.of(run.settings()))
              .filter(last -> last.name().equals(name))
              .toList();
      if (former.isEmpty()) {
        throw new Failure(
            ErrorCode.USAGE,
            "No export of rollup " + Wording.quoted(name) + " has left the configuration.");
      }
      former.forEach(last -> run.record(last.forgotten(run.stamp())));
    }
  }
}
