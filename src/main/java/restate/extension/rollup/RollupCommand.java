package restate.extension.rollup;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.cli.CommandGroup;
import restate.cli.Restate;
import restate.cli.WritingCommand;
import restate.command.CommandRunner;
import restate.extension.RunSpec;
import restate.report.RunReport;
import restate.table.SqlEngine;

@CommandGroup(CommandGroup.Job.COPIES)
@Command(
    name = "rollup",
    description = "Rebuilds a rollup. Every load updates the rollups.",
    footer = "restate rollup rebuild plays")
final class RollupCommand extends WritingCommand {
  @Parameters(
      index = "0",
      paramLabel = "rebuild",
      description = "Recomputes every window. With a changed definition, the tables start anew.")
  private Verb verb = Verb.REBUILD;

  @Parameters(
      index = "1",
      paramLabel = "NAME",
      description = "A key of rollups in the configuration.")
  private String name = "";

  @Option(
      names = "--anew",
      description =
          "Drops its tables first, even if that loses panes, or windows whose rows have expired.")
  private boolean anew;

  private enum Verb {
    REBUILD
  }

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    SqlEngine.checkOffered(runner.tableContext().settings(), "A rollup");
    return switch (verb) {
      case REBUILD ->
          runner.run(
              RunSpec.changingTable("rollup rebuild"),
              context -> context.follower(RollupFollower.class).rebuild(context, name, anew));
    };
  }
}
