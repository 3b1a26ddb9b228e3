package restate.extension.delta;

import com.google.common.collect.Maps;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.cli.CliCommand;
import restate.cli.CommandGroup;
import restate.cli.Output;
import restate.cli.Restate;
import restate.cli.WritingCommand;
import restate.command.CommandRunner;
import restate.config.Address;
import restate.config.Configuration;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunSpec;
import restate.model.ColumnType;
import restate.report.RunReport;
import restate.storage.Location;

@CommandGroup(CommandGroup.Job.COPIES)
@Command(
    name = "delta",
    description = "Builds or repairs the Delta Lake copy. Every load updates it.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {DeltaCommand.SyncCommand.class, DeltaCommand.ConvertCommand.class})
final class DeltaCommand {
  @Command(
      name = "sync",
      description =
          "Builds the copy, catches it up, and repairs what differs between its log and its files.",
      footer = "restate delta sync")
  static final class SyncCommand extends WritingCommand {
    @Option(
        names = "--take-over",
        description =
            "Goes on after another writer's commit. What that changed is undone, and stays in the table's history.")
    private boolean takeOver;

    @Override
    protected RunReport perform(Restate restate, CommandRunner runner) {
      DeltaSettings.require(runner.tableContext().settings());
      return runner.run(
          RunSpec.changingTable("delta sync"),
          context -> {
            context
                .follower(DeltaFollower.class)
                .request(takeOver ? DeltaFollower.Task.TAKE_OVER : DeltaFollower.Task.REPAIR);
            context.replacer().finishInterrupted();
          });
    }
  }

  @Command(
      name = "convert",
      description =
          "Writes a Delta log over a folder of partitioned Parquet files, and rewrites none.",
      footer = "restate delta convert /data/plays --key year=int --dry-run")
  static final class ConvertCommand implements CliCommand {
    @Parameters(
        paramLabel = "FOLDER",
        arity = "0..1",
        description = "A path or a Hadoop URI. Default: delta.location.")
    private @Nullable String folder;

    @Option(
        names = "--key",
        paramLabel = "NAME=TYPE",
        description = "Makes a partition key an int, a bigint or a date, and not a string.")
    private Map<String, String> keys = new LinkedHashMap<>();

    @Option(names = "--dry-run", description = "Reads the files, and writes no log.")
    private boolean dryRun;

    @Override
    public Optional<Failure> run(Restate restate, Output output) {
      Map<String, ColumnType> types =
          Map.copyOf(
              Maps.transformValues(
                  keys, type -> Configuration.flag("--key", type, ColumnType::parse)));
      Address address =
          folder != null
              ? restate.address("FOLDER", folder)
              : DeltaSettings.require(restate.tableContext().settings()).location();
      Location root = restate.application().storage().open(address);
      output.result(
          DeltaConvert.perform(root, types, dryRun, restate.clock().instant()),
          result -> output.line(Wording.printable(describe(result))));
      return Optional.empty();
    }

    private String describe(DeltaConvert.Result result) {
      List<String> partitionKeys = result.partitionKeys();
      return result.location()
          + (!result.converted() ? " was already" : dryRun ? " would be" : " is now")
          + " a Delta table of "
          + Wording.count(result.rows(), "row")
          + " in "
          + Wording.count(result.files(), "file")
          + (partitionKeys.isEmpty() ? "" : ", partitioned by " + String.join(", ", partitionKeys))
          + ".";
    }
  }
}
