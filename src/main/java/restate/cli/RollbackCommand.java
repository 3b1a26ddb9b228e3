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
    description = "Puts back the version that a period's contents replaced.")
final class RollbackCommand extends WritingCommand {
  @Option(names = PeriodOption.FLAG, paramLabel = "P", required = true, description = "The period.")
  private String processTime = "";

  @Option(
      names = "--to-version",
      paramLabel = "N",
      description = "Another version, as history numbers them.")
  private @Nullable Integer toVersion;

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    PeriodId period = PeriodOption.one(runner.tableContext(), processTime);
    return runner.run(
        Rollback.SPEC,
        context -> Rollback.perform(context, period, Optional.ofNullable(toVersion)));
  }
}
