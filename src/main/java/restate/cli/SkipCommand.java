package restate.cli;

import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.CommandRunner;
import restate.command.load.Skip;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.RunSpec;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(
    name = "skip",
    description = "Sets a file's bytes aside for good, so that its refusal stops.")
final class SkipCommand extends WritingCommand {
  @Parameters(paramLabel = "FILE", description = "Its path, or its name below landing.")
  private String file = "";

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "Kept in the ledger.")
  private String reason = "";

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    if (reason.isBlank()) {
      throw new Failure(
          ErrorCode.USAGE, "--reason is empty. Say why, for whoever reads the history.");
    }
    // Try the argument as a path first, and then as a name below landing, as messages print it.
    List<Address> candidates =
        List.of(
            restate.address("FILE", file),
            runner.workspace().settings().requireLanding().child(file));
    return runner.run(
        RunSpec.changingTable("skip"), context -> Skip.perform(context, candidates, reason));
  }
}
