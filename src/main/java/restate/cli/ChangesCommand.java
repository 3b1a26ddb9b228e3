package restate.cli;

import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.command.status.HourChanges;
import restate.error.Failure;
import restate.error.Wording;

@CommandGroup(CommandGroup.Job.READ)
@Command(
    name = "changes",
    description = {
      "Lists the event hours that runs have changed since a given one.",
      "A downstream job builds those hours again, and passes the run that it was given"
          + " next time. An hour may be listed although its rows are the same. Expiry does not"
          + " count as a change."
    },
    footer = "restate changes --since-run 0 --json")
final class ChangesCommand implements CliCommand {
  @Option(
      names = "--since-run",
      paramLabel = "N",
      required = true,
      description = "The run that the last call gave, or 0 for every hour.")
  private long sinceRun;

  @Override
  public Optional<Failure> run(Restate restate, Output output) {
    output.result(
        HourChanges.since(restate.tableContext(), sinceRun), changes -> print(changes, output));
    return Optional.empty();
  }

  private static void print(HourChanges.Changes changes, Output output) {
    TextTable table = new TextTable("event hour", "rows before", "rows", "runs");
    for (HourChanges.ChangedHour hour : changes.eventHours()) {
      table.add(hour.eventHour(), hour.rowsBefore(), hour.rows(), Wording.some(hour.runs()));
    }
    table.print(output);
    output.line(
        Wording.count(changes.eventHours().size(), "event hour")
            + " changed. Next time, pass --since-run "
            + changes.run()
            + ".");
  }
}
