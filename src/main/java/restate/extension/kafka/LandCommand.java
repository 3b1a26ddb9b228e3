package restate.extension.kafka;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import restate.cli.CommandGroup;
import restate.cli.Output;
import restate.cli.Restate;
import restate.cli.TextTable;
import restate.cli.WritingCommand;
import restate.command.CommandRunner;
import restate.error.Wording;
import restate.extension.RunSpec;
import restate.report.RunReport;

@CommandGroup(CommandGroup.Job.EVERYDAY)
@Command(
    name = "land",
    description = {
      "Drains the Kafka topic into landing files, up to where it ends now.",
      "Run load after it. It exits 3 if the topic has dropped records that were never landed."
    },
    footer = {"restate land", "restate land --start 2017011201"})
final class LandCommand extends WritingCommand {
  @Option(
      names = "--start",
      paramLabel = "earliest|latest|P",
      description =
          "Where to start if the ledger has no offsets for this topic. Default: earliest.")
  private @Nullable String start;

  @Option(
      names = "--accept-loss",
      description =
          "Stops wait from holding the event hours of records that the topic has lost. It"
              + " needs --reason.")
  private boolean acceptLoss;

  @Override
  protected RunReport perform(Restate restate, CommandRunner runner) {
    if (acceptLoss) {
      requireReason("--accept-loss");
    }
    return runner.run(
        RunSpec.ledgerOnly("land").choosingFiles(true),
        context -> Land.perform(context, Optional.ofNullable(start), acceptLoss));
  }

  @Override
  protected void print(RunReport.Detail detail, boolean dryRun, Output output) {
    LandResult landed = (LandResult) detail;
    TextTable partitions = new TextTable("partition", "from", "to", "left");
    for (LandResult.Part part : landed.partitions()) {
      partitions.add(part.partition(), part.from(), part.to(), part.end() - part.to());
    }
    partitions.print(output);
    if (!dryRun) {
      output.line(
          landed.files().isEmpty()
                  && landed.partitions().stream().allMatch(part -> part.to() == part.end())
              ? "Nothing new in " + landed.topic() + "."
              : "Landed "
                  + Wording.count(landed.records(), "record")
                  + " of "
                  + landed.topic()
                  + " in "
                  + Wording.count(landed.files().size(), "file")
                  + ".");
    }
  }
}
