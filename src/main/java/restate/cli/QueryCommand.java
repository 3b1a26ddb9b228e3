package restate.cli;

import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import restate.error.ErrorCode;
import restate.error.Failure;

@CommandGroup(CommandGroup.Job.READ)
@Command(
    name = "query",
    description = "Runs one HiveQL statement, and prints its rows. It needs Hive.",
    footer = "restate query 'SELECT count(*) FROM video_events'")
final class QueryCommand implements CliCommand {
  @Parameters(paramLabel = "SQL", description = "The statement.")
  private String sql = "";

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    if (sql.isBlank()) {
      throw new Failure(ErrorCode.USAGE, "The statement is empty.");
    }
    restate.application().catalog().query(sql, new RowPrinter(output));
    output.endElements();
    return Optional.empty();
  }
}
