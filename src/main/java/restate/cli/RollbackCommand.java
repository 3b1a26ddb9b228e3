package restate.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.command.load.Rollback;
import restate.model.PeriodId;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(
    name = "rollback",
    description = {
      "Undoes the last change to a period.",
      "It reads the earlier version from the archive, with that version's settings and"
          + " today's masks. It skips versions whose contents equal the current ones. A second"
          + " rollback goes further back, unless the first failed, in which case it completes"
          + " the first."
    },
    footer = {
      "restate rollback --process-time 2017011201",
      "restate rollback --process-time 2017011201 --to-version 1"
    })
final class RollbackCommand extends WritingCommand {
  @Option(names = PeriodOption.FLAG, paramLabel = "P", required = true, description = "The period.")
  private String processTime = "";

  @Option(
      names = "--to-version",
      paramLabel = "N",
      description = "Restores this version, as history numbers them.")
  private @Nullable Integer toVersion;

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    PeriodId period = PeriodOption.one(runner.tableContext(), processTime);
    return runner.run(
        Rollback.SPEC,
        context -> Rollback.perform(context, period, Optional.ofNullable(toVersion)));
  }
}
