package restate.extension.mirror;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.cli.CommandGroup;
import restate.cli.PeriodOption;
import restate.cli.Restate;
import restate.cli.WritingCommand;
import restate.command.CommandRunner;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.RunSpec;
import restate.model.PeriodRange;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.COPIES)
@Command(
    name = "mirror",
    description = "Promotes or repairs a mirror. Its load follows the primary.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      MirrorCommand.PromoteCommand.class,
      MirrorCommand.FollowCommand.class,
      MirrorCommand.RepairCommand.class,
      MirrorCommand.SkipCommand.class
    })
final class MirrorCommand {

  @Command(
      name = "promote",
      description =
          "Makes this mirror a primary, after catching up if the old primary can be read.",
      footer = "restate mirror promote")
  static final class PromoteCommand extends WritingCommand {
    @Option(names = "--force", description = "Promotes without catching up. It needs --reason.")
    private boolean force;

    @Override
    protected RunReport perform(Restate restate, CommandRunner runner) {
      if (force) {
        requireReason("--force");
      }
      return (force ? runner : refreshed(runner))
          .run(spec("promote"), context -> MirrorRoles.promote(context, force));
    }
  }

  @Command(
      name = "follow",
      description = {
        "Starts to follow the primary that mirror.of names.",
        "It takes that primary's periods as they are now, whatever this table has"
            + " followed or loaded before. It needs --reason."
      },
      footer = "restate mirror follow --reason 'the primary has moved'")
  static final class FollowCommand extends WritingCommand {
    @Override
    protected RunReport perform(Restate restate, CommandRunner runner) {
      requireReason("mirror follow");
      Address primary = primary(runner);
      return refreshed(runner).run(spec("follow"), context -> MirrorRoles.follow(context, primary));
    }
  }

  @Command(
      name = "repair",
      description = "Loads the primary's version of a period again, after verify has found damage.",
      footer = "restate mirror repair --process-time 2017011201")
  static final class RepairCommand extends WritingCommand {
    @Option(
        names = PeriodOption.FLAG,
        required = true,
        paramLabel = "P[..Q]",
        description = "The period, or range.")
    private String processTime = "";

    @Override
    protected RunReport perform(Restate restate, CommandRunner runner) {
      Address primary = primary(runner);
      CommandRunner following = refreshed(runner);
      PeriodRange range = PeriodOption.range(following.tableContext(), processTime);
      return following.run(spec("repair"), context -> MirrorLoad.repair(context, primary, range));
    }
  }

  @Command(
      name = "skip",
      description = {
        "Does without the primary's present version of a period that cannot be copied.",
        "It needs --reason."
      },
      footer = "restate mirror skip --process-time 2017011201 --reason 'expired on the primary'")
  static final class SkipCommand extends WritingCommand {
    @Option(
        names = PeriodOption.FLAG,
        required = true,
        paramLabel = "P[..Q]",
        description = "The periods to do without.")
    private String periods = "";

    @Override
    protected RunReport perform(Restate restate, CommandRunner runner) {
      requireReason("mirror skip");
      Address primary = primary(runner);
      CommandRunner following = refreshed(runner);
      PeriodRange range = PeriodOption.range(following.tableContext(), periods);
      return following.run(spec("skip"), context -> MirrorRoles.skip(context, primary, range));
    }
  }

  private static RunSpec spec(String verb) {
    return RunSpec.loading("mirror " + verb).choosingFiles(false);
  }

  private static CommandRunner refreshed(CommandRunner runner) {
    return PrimaryUpstream.of(runner.tableContext())
        .map(upstream -> runner.with(upstream.refreshedSettings()))
        .orElse(runner);
  }

  private static Address primary(CommandRunner runner) {
    return PrimaryUpstream.of(runner.tableContext())
        .map(PrimaryUpstream::address)
        .orElseThrow(
            () ->
                new Failure(
                    ErrorCode.CONFIG,
                    "This table is not a mirror. Put this in the configuration, in place of landing: mirror: {of: FOLDER}"));
  }
}
