package restate.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.pipeline.Pipeline;
import restate.run.RunReport;

@Command(
    name = "adopt",
    description = "Builds the ledger from a table that was filled by other means.")
final class AdoptCommand extends WritingCommand {
  @Option(
      names = "--take-over",
      description = "Even if the table names another ledger, or none any more.")
  private boolean takeOver;

  @Override
  RunReport perform(Restate restate, Pipeline pipeline, Pipeline.Mode mode) {
    return pipeline.adopt(mode, takeOver);
  }
}
