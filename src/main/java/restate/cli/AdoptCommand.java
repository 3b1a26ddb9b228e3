package restate.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.CommandRunner;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.TableName;
import restate.report.RunReport;

@Command(
    name = "adopt",
    description = "Builds the ledger from a table that was filled by other means.")
public final class AdoptCommand extends WritingCommand {
  @Option(
      names = "--take-over",
      description = "Even if the table names another ledger, or none any more.")
  private boolean takeOver;

  @Option(
      names = "--from-table",
      paramLabel = "OLD",
      description = "First fills the table from that one, of either layout, keeping process times.")
  private @Nullable String fromTable;

  @Override
  protected RunReport perform(Restate restate, CommandRunner pipeline, CommandRunner.Mode mode) {
    if (fromTable == null) {
      return pipeline.adopt(mode, takeOver);
    }
    if (takeOver) {
      throw new Failure(ErrorCode.USAGE, "--take-over cannot go with --from-table. Run it first.");
    }
    return pipeline.copy(mode, Configuration.flag("--from-table", fromTable, TableName::parse));
  }
}
