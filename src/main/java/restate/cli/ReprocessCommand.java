package restate.cli;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.command.load.Reprocess;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.REPAIR)
@Command(name = "reprocess", description = "Replaces a period, and nothing else.")
final class ReprocessCommand extends WritingCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      required = true,
      description = "The period, or range.")
  private String processTime = "";

  @Option(
      names = "--from",
      paramLabel = "DIR",
      description = "Takes corrected files from this folder instead of from landing.")
  private @Nullable String from;

  @Option(
      names = "--missing",
      paramLabel = "keep|drop",
      description = "What to do about loaded files that the folder lacks.")
  private Reprocess.@Nullable Missing missing;

  @Option(
      names = "--empty",
      description = "Leaves the period without rows: withdraws it, or closes a gap.")
  private boolean empty;

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    if (empty && (from != null || missing != null)) {
      throw new Failure(
          ErrorCode.USAGE, "--empty reads no files, so it cannot go with --from or --missing.");
    }
    Reprocess.Request request =
        new Reprocess.Request(
            PeriodOption.range(runner.workspace(), processTime),
            Optional.ofNullable(from).map(folder -> restate.address("--from", folder)),
            Optional.ofNullable(missing),
            empty);
    return runner.run(Reprocess.SPEC, context -> Reprocess.perform(context, request));
  }
}
