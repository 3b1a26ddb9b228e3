package restate.cli;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.command.CommandRunner;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.report.RunReport;

@Command(name = "load", description = "Loads every landing file that is not yet in the ledger.")
public final class LoadCommand extends WritingCommand {
  @Option(
      names = PeriodOption.FLAG,
      paramLabel = "P[..Q]",
      description = "Only this period, or this range.")
  private @Nullable String processTime;

  @Parameters(paramLabel = "FILE", description = "Files of any name, to load into period P.")
  private List<String> files = new ArrayList<>();

  @Override
  protected RunReport perform(Restate restate, CommandRunner pipeline, CommandRunner.Mode mode) {
    if (files.isEmpty()) {
      return pipeline.load(mode, PeriodOption.rangeIfGiven(pipeline, processTime));
    }
    if (processTime == null) {
      throw new Failure(
          ErrorCode.USAGE, "Say which period these files belong to: --process-time P");
    }
    return pipeline.load(
        mode,
        PeriodOption.one(pipeline, processTime),
        files.stream().map(file -> restate.address("FILE", file)).toList());
  }
}
