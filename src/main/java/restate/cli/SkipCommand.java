package restate.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.CommandRunner;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.report.RunReport;

@Command(
    name = "skip",
    description = "Sets a file's bytes aside for good, so that its refusal stops.")
public final class SkipCommand extends WritingCommand {
  @Parameters(paramLabel = "FILE", description = "Its path, or its name below landing.")
  private String file = "";

  @Option(
      names = "--reason",
      paramLabel = "TEXT",
      required = true,
      description = "Kept in the ledger.")
  private String reason = "";

  @Override
  protected RunReport perform(Restate restate, CommandRunner pipeline, CommandRunner.Mode mode) {
    if (reason.isBlank()) {
      throw new Failure(
          ErrorCode.USAGE, "--reason is empty. Say why, for whoever reads the history.");
    }
    return pipeline.skip(mode, restate.address("FILE", file), file, reason);
  }
}
